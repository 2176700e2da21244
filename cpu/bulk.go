package cpu

import (
	"unsafe"

	"github.com/accel/accel/internal/parallel"
)

// minShare is the fewest bytes that are worth another goroutine.
const minShare = 4 << 20

func fill(dst []byte, value byte) {
	if len(dst) < 2*minShare {
		fillSerially(dst, value)
		return
	}
	share(len(dst), func(lo, hi int) { fillSerially(dst[lo:hi], value) })
}

func fillSerially(dst []byte, value byte) {
	if value == 0 || len(dst) == 0 {
		clear(dst)
		return
	}
	const maxPattern = 8 << 10 // stays in the first cache
	dst[0] = value
	for done := 1; done < len(dst); {
		done += copy(dst[done:], dst[:min(done, maxPattern)])
	}
}

// move is copy on several cores. The slices can overlap when one is wrapped Go memory.
func move(dst, src []byte) {
	if len(dst) < 2*minShare || overlap(dst, src) {
		copy(dst, src)
		return
	}
	share(len(dst), func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

func overlap(a, b []byte) bool {
	return address(a) < address(b)+uintptr(len(b)) && address(b) < address(a)+uintptr(len(a))
}

func address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// share calls f, side by side, on ranges that cover size bytes.
func share(size int, f func(lo, hi int)) {
	const maxShares = 8 // enough to saturate memory
	parallel.Ranges(size, min(size/minShare, maxShares), f)
}
