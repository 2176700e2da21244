package dl

import "bytes"

// CString returns a pointer to a NUL-terminated copy of s.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString returns what precedes the first NUL in a buffer that C has filled.
func GoString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}
