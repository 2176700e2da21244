//go:build unix

package cpugemm

import (
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/accel/accel/internal/element"
)

// guarded returns n elements that end, or else start, at a page which faults when touched.
func guarded[T Element](t *testing.T, n int, atEnd bool) []T {
	page, size := os.Getpagesize(), n*element.TypeOf[T]().Size()
	mapping, err := unix.Mmap(-1, 0, roundUp(size, page)+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, unix.Munmap(mapping)) })
	usable := mapping[page : len(mapping)-page]
	require.NoError(t, unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE))
	if atEnd {
		usable = usable[len(usable)-size:]
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&usable[0])), n)
}
