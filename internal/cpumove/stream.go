package cpumove

import "unsafe"

const lineSize = 64

// Prefetch asks for rows of so many bytes. They need not be valid memory.
func Prefetch(first uintptr, bytes, rows, stride int) {
	if bytes > 0 && rows > 0 {
		prefetch(first, bytes, rows, stride)
	}
}

// Lines returns the bounds of the whole lines of the cache in b.
func Lines(b []byte) (start, end int) {
	start = min(int(-uintptr(unsafe.Pointer(unsafe.SliceData(b)))%lineSize), len(b))
	return start, start + (len(b)-start)&-lineSize
}

// Stream is copy past the caches, which saves reading what is overwritten. Meanwhile it prefetches
// as much from two addresses. Fence must follow before another goroutine reads dst.
func Stream(dst, src []byte, ahead, other uintptr) {
	head, end := Lines(dst[:len(src)])
	if copy(dst, src[:head]); end > head {
		streamLines(dst[head:end], src[head:end], ahead, other)
	}
	copy(dst[end:], src[end:])
}

// PastCaches is [Stream] and [Fence] for a copy that stands alone.
func PastCaches(dst, src []byte) {
	const ahead = 2 << 10
	from := uintptr(unsafe.Pointer(unsafe.SliceData(src)))
	Stream(dst, src, from+ahead, from+2*ahead)
	Fence()
}
