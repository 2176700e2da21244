package cuda

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/accel/accel"
)

// This needs the real driver, and another library with a context of its own.
func TestBesideAnotherLibrarysContext(t *testing.T) {
	r := newRig(t)
	y := r.newCounter(threads)
	work := func() {
		r.ok(r.launch(r.h, y))
		y.want++
		r.check(y)
		r.ok(accel.Memset(r.h, r.newCounter(0).Buffer, 1))
	}
	runtime.LockOSThread() // for good, so that the thread ends with the test
	foreign, err := cu.Device(0).MakeContext(cu.SchedAuto)
	r.ok(err)
	work()
	current, err := cu.CurrentContext()
	r.ok(err)
	require.Equal(t, foreign, current)

	// Destroyed on another thread, it stays current on this one.
	destroyed := make(chan error)
	go func() { destroyed <- foreign.Destroy() }()
	r.ok(<-destroyed)
	work()
	work()
}
