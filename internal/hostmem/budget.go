// Package hostmem keeps the library's host memory within what the process may have.
//
// Kernels overcommit: an allocation succeeds, and the process is killed when it touches the
// pages. So exhaustion has to be foreseen, by keeping a budget.
package hostmem

import (
	"runtime/debug"
	"sync"

	"github.com/accel/accel/driver"
)

// maxCredit is how much may be reserved between two measurements of the process.
const maxCredit = 8 << 20

var process = budget{ceilings: ceilings}

// Reserve claims n bytes of the budget, or gives ErrOutOfMemory.
func Reserve(n int) error { return process.reserve(int64(n)) }

// Release returns bytes that were reserved.
func Release(n int) { process.release(int64(n)) }

// Limit returns the bytes of memory that this process may have.
func Limit() int64 {
	all := ceilings(0)
	limit := all[0].limit
	for _, c := range all {
		limit = min(limit, c.limit)
	}
	return limit
}

type budget struct {
	ceilings func(reserved int64) []ceiling

	mu       sync.Mutex
	reserved int64
	credit   int64 // bytes known to fit, so that small reservations measure nothing
}

func (b *budget) reserve(n int64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if n > b.credit {
		room := b.room()
		if n > room && n-room <= goMemory() {
			debug.FreeOSMemory() // garbage may be all that is in the way
			room = b.room()
		}
		if n > room {
			return driver.Errorf(driver.ErrOutOfMemory, "%d bytes of host memory requested, and the process has room for %d", n, max(room, 0))
		}
		b.credit = n + min(room-n, maxCredit)
	}
	b.credit -= n
	b.reserved += n
	return nil
}

func (b *budget) release(n int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reserved -= n
	b.credit = min(b.credit+n, maxCredit)
}

// room measures how many more bytes fit under every ceiling.
func (b *budget) room() int64 {
	all := b.ceilings(b.reserved)
	room := all[0].room()
	for _, c := range all {
		room = min(room, c.room())
	}
	return room
}
