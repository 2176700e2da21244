package dl

import (
	"bytes"
	"unsafe"
)

// CString returns a pointer to a NUL-terminated copy of s.
func CString(s string) *byte { return &append([]byte(s), 0)[0] }

// GoString returns what precedes the first NUL in a buffer that C has filled.
func GoString(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(text)
}

// StringAt copies a string that C owns.
func StringAt(start *byte) string {
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(start), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(start, length))
}
