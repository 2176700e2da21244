package cuda

import (
	"cmp"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/cudahip"
	"github.com/accel/accel/internal/dl"
)

// blas lends cuBLAS handles to calls rather than to queues. A handle costs milliseconds and
// megabytes, too much for a queue made per request.
type blas struct {
	context *cudahip.Context
	latest  atomic.Pointer[blasCaller] // an idle one that needs no lock
	mu      sync.Mutex
	idle    []*blasCaller
}

// blasCaller is a cuBLAS handle with the heap memory that a call points into.
type blasCaller struct {
	handle      blasHandle
	stream      *cudahip.StreamHandle // not its value, which a later stream may have too
	alpha, beta driver.Scalar
	plans       map[planKey]*plan
	lastPlan    *plan
}

func newBLAS(context *cudahip.Context) cudahip.BLAS { return &blas{context: context} }

func (b *blas) Gemm(stream *cudahip.StreamHandle, g *driver.Gemm) error {
	if err := blasLibrary().Err; err != nil {
		return err
	}
	return b.context.Do(func() error {
		caller, err := b.take()
		if err != nil {
			return err
		}
		err = caller.gemm(stream, g)
		b.put(caller)
		return err
	})
}

func (c *blasCaller) gemm(stream *cudahip.StreamHandle, g *driver.Gemm) error {
	c.alpha, c.beta = g.Scalars()
	if p := c.planFor(g); p != nil {
		return c.runPlan(p, *stream, g)
	}
	if c.stream != stream {
		if err := blasErr("cublasSetStream", cublas.SetStream(c.handle, *stream)); err != nil {
			return err
		}
		c.stream = stream
	}
	in := dataTypes[g.In]
	// cuBLAS is column-major, so it is asked for Cᵀ = Bᵀ·Aᵀ.
	return blasErr("cublasGemmEx", cublas.GemmEx(c.handle, operation(g.B), operation(g.A), int64(g.N), int64(g.M), int64(g.K),
		unsafe.Pointer(&c.alpha), cudahip.Address(g.B.Region), in, int64(g.B.Stride), cudahip.Address(g.A.Region), in, int64(g.A.Stride),
		unsafe.Pointer(&c.beta), cudahip.Address(g.C.Region), dataTypes[g.Out], int64(g.C.Stride), computeTypes[g.Accumulator()], gemmDefault))
}

func operation(m driver.Matrix) int32 {
	if m.Transposed {
		return operationT
	}
	return operationN
}

func (b *blas) take() (*blasCaller, error) {
	if caller := b.latest.Swap(nil); caller != nil {
		return caller, nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	last := len(b.idle) - 1
	if last < 0 {
		return newBLASCaller()
	}
	caller := b.idle[last]
	b.idle = b.idle[:last]
	return caller, nil
}

func (b *blas) put(caller *blasCaller) {
	if b.latest.CompareAndSwap(nil, caller) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle = append(b.idle, caller)
}

func newBLASCaller() (*blasCaller, error) {
	defer dl.KeepSignals()()
	c := &blasCaller{plans: map[planKey]*plan{}}
	if err := blasErr("cublasCreate", cublas.Create(&c.handle)); err != nil {
		return nil, err
	}
	// By default cuBLAS may add up the parts of a 16-bit product in 16 bits.
	if err := blasErr("cublasSetMathMode", cublas.SetMathMode(c.handle, mathDisallowReducedPrecision)); err != nil {
		return nil, cmp.Or(err, c.destroy())
	}
	return c, nil
}

func (c *blasCaller) destroy() error {
	c.dropPlans()
	return blasErr("cublasDestroy", cublas.Destroy(c.handle))
}

func (b *blas) Close() (err error) {
	if caller := b.latest.Load(); caller != nil {
		b.idle = append(b.idle, caller)
	}
	for _, caller := range b.idle {
		err = cmp.Or(err, b.context.Do(caller.destroy))
	}
	return err
}
