package cuda

import (
	"errors"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorgonia.org/cu"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/device"
	"github.com/accel/accel/cuda"
)

// With n = 0 the kernel is empty, and only its launch is timed.
const addSource = `extern "C" __global__ void add(float *y, float step, int n) { if (threadIdx.x < n) y[threadIdx.x] += step; }`

// rig is accel and the C peer, open on one GPU.
type rig struct {
	testing.TB
	h       *accel.Handle
	program *accel.Program
	add     *accel.Kernel
	c       *cPeer
}

func newRig(b testing.TB, options ...accel.Option) *rig {
	r := &rig{TB: b, h: device.Open(b, "cuda:0", options...)}
	cuBLAS := library("cuBLAS")
	if err := errors.Join(cuBLAS.Err, library("NVRTC").Err); err != nil {
		b.Skip("the peers need CUDA's toolkit: ", err)
	}
	b.Log("cuBLAS ", cuBLAS.Version)
	var err error
	r.program, err = accel.Compile(r.h, accel.Source{Text: addSource})
	r.ok(err)
	r.add, err = r.program.Kernel("add")
	r.ok(err)

	r.c, err = newCPeer(r.program.Image(), cuBLAS.Path)
	r.ok(err)
	b.Cleanup(func() { assert.NoError(b, r.c.close()) })
	return r
}

func library(name string) accel.Library {
	libraries := cuda.Backend{}.Libraries()
	return libraries[slices.IndexFunc(libraries, func(l accel.Library) bool { return l.Name == name })]
}

func (r *rig) ok(err error) {
	if err != nil { // require alone would cost more than some of the calls
		require.NoError(r, err)
	}
}

func (r *rig) sync() { r.ok(r.h.Sync(r.Context())) }

// address gives the C peer a buffer whose pending work has finished. The buffer must stay alive.
func address[T any](r *rig, b accel.Buffer[T]) (pointer cuda.DevicePtr) {
	r.ok(accel.Lend(r.h, func(native cuda.Native) error {
		pointer = native.Memory[0]
		return nil
	}, b.Arg()))
	r.sync()
	return pointer
}

// gorgonia opens gorgonia/cu's context for use from any goroutine.
func (r *rig) gorgonia() *cu.Ctx {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ctx := cu.NewContext(0, cu.SchedAuto)
	r.ok(cu.SetCurrentContext(cu.CUContext{})) // NewContext leaves it current on this thread too
	r.Cleanup(func() { assert.NoError(r, ctx.Close()) })
	return ctx
}
