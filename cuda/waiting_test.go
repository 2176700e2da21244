//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import (
	"context"
	"runtime"
	"runtime/metrics"
	"runtime/pprof"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/cuda"
	"github.com/accel/accel/internal/dl"
)

// A call that waited for the held device would hang.
func TestReleasingAndAllocatingDoNotWait(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.open("cuda")
		fork := r.closing(h.Fork())
		program, err := accel.Compile(h, addSource)
		r.ok(err)
		kernel, err := program.Kernel("add")
		r.ok(err)
		y, x := r.upload(h, 1), r.upload(h, 10)
		graph, err := h.Record(func(rec *accel.Handle) error { return add(rec, kernel, y, x) })
		r.ok(err)

		release := r.hold()
		r.ok(graph.Replay(fork))
		for _, giveUp := range []func() error{x.Free, graph.Close, program.Close, fork.Close} {
			r.ok(giveUp())
		}
		for range 50 { // enough for busy blocks to be reused
			other := r.closing(h.Fork())
			b, err := accel.Alloc[float32](other, 1)
			r.ok(err)
			r.ok(b.Free())
			r.ok(other.Close())
		}
		release()
		r.holds(y, 21)
	})
}

func TestOneQueueRecordsNoEvent(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.open("cuda")
		kernel, a := r.compileAdd(h), r.upload(h, 1, 2, 3, 4)
		r.hold()
		for range 20 {
			c, err := accel.Alloc[float32](h, 4)
			r.ok(err)
			r.ok(square(h, c, a))
			r.ok(add(h, kernel, c, a))
			r.ok(accel.Copy(h, a, c))
			r.ok(c.Free())
		}
		assert.Zero(r, r.Calls("cuEventRecord"))
		assert.Equal(r, 2, r.Calls("cuMemAlloc_v2"))
	})
}

func TestOnlyAConflictMakesAQueueWait(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.open("cuda")
		fork, kernel := r.closing(h.Fork()), r.compileAdd(h)
		shared, mine, theirs := r.upload(h, 10), r.upload(h, 1), r.upload(h, 2)
		release := r.hold()
		r.ok(add(h, kernel, mine, shared))
		r.ok(add(fork, kernel, theirs, shared))
		assert.Zero(r, r.Calls("cuStreamWaitEvent"))

		r.ok(accel.Memset(h, shared, 0))
		r.ok(accel.Memset(h, theirs, 0)) // h already follows the launch that wrote it
		assert.Equal(r, 1, r.Calls("cuStreamWaitEvent"))
		release()
		r.holds(mine, 21)
		r.holds(theirs, 0)
	})
}

// startWaiters calls wait on n goroutines, and returns once that many are blocked, in Go or in C.
func startWaiters(n int, wait func(i int) error) <-chan error {
	results := make(chan error, n)
	var started atomic.Int64
	for i := range n {
		go func() {
			started.Add(1)
			results <- wait(i)
		}()
	}
	for busy := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines/running:goroutines"}}; ; runtime.Gosched() {
		all := started.Load() == int64(n)
		if metrics.Read(busy); all && busy[0].Value.Uint64()+busy[1].Value.Uint64() <= 1 {
			return results
		}
	}
}

func TestCancellingEndsTheWaitAndNotTheWork(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.open("cuda")
		c, a := r.operands(h)
		release := r.hold()
		r.ok(square(h, c, a))
		event, err := h.Mark()
		r.ok(err)

		dst := make([]float32, 4)
		for _, wait := range []func(context.Context) error{h.Sync, event.Wait, func(ctx context.Context) error { return c.CopyToContext(ctx, dst) }} {
			ctx, cancel := context.WithCancel(r.Context())
			result := startWaiters(1, func(int) error { return wait(ctx) })
			cancel()
			assert.ErrorIs(r, r.failure(<-result, accel.ErrCanceled).Err, context.Canceled)
		}
		release()
		r.holds(c, squared...)
		r.ok(h.Close())
		assert.Equal(r, make([]float32, 4), dst)
	})
}

func TestAThousandWaitersHoldFewThreads(t *testing.T) {
	const waiters, fewThreads = 1000, 100
	for name, handles := range map[string]int{"one handle": 1, "a fork each": waiters} {
		t.Run(name, func(t *testing.T) {
			on(t, cuda13, func(r *rig) {
				h := r.open("cuda")
				forks, buffers := make([]*accel.Handle, handles), make([]accel.Buffer[float32], handles)
				for i := range forks {
					forks[i], buffers[i] = r.closing(h.Fork()), r.upload(h, 1)
				}
				release := r.hold()
				for i, fork := range forks {
					r.ok(accel.Memset(fork, buffers[i], 0))
				}
				results := startWaiters(waiters, func(i int) error {
					if i%3 == 0 {
						return second(buffers[i%handles].Download())
					}
					return forks[i%handles].Sync([]context.Context{context.Background(), r.Context()}[i%2])
				})
				assert.Empty(r, results)
				release()
				for range waiters {
					r.ok(<-results)
				}
				assert.Less(r, pprof.Lookup("threadcreate").Count(), fewThreads)
			}, set("GOMAXPROCS=4"))
		})
	}
}

func TestLosingTheDeviceEndsEveryWait(t *testing.T) {
	const waiters = 20 // more than may block in the driver
	on(t, cuda13, func(r *rig) {
		h := r.open("cuda")
		b := r.upload(h, 1)
		r.hold()
		r.ok(accel.Memset(h, b, 0))
		results := startWaiters(waiters, func(int) error { return h.Sync(r.Context()) })
		r.ok(r.Lose(0))
		for range waiters {
			r.failure(<-results, accel.ErrDeviceLost)
		}
		r.failure(h.Close(), accel.ErrDeviceLost)
	})
}

func TestWaitsInsideALoanCoverTheBorrowersWork(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		var memset func(cuda.DevicePtr, byte, uintptr, cuda.Stream) cuda.Status
		r.ok(second(dl.Load(dl.Spec{Override: "ACCEL_CUDA_LIBRARY", Names: []string{"libcuda.so.1"}, Symbols: []dl.Symbol{
			dl.Func4(&memset, "cuMemsetD8Async"),
		}})))
		h := r.open("cuda")
		b, dst := r.upload(h, 1), make([]float32, 1)
		for _, wait := range []func(context.Context) error{h.Sync, func(ctx context.Context) error { return b.CopyToContext(ctx, dst) }} {
			r.ok(accel.Lend(h, func(native cuda.Native) error {
				r.ok(wait(r.Context())) // an earlier wait must not stand for the later one
				defer r.hold()()
				r.ok(memset(native.Memory[0], 0, 4, native.Stream).Err())
				before := r.Calls("cuEventRecord")
				ctx, cancel := context.WithCancel(r.Context())
				result := startWaiters(1, func(int) error { return wait(ctx) })
				for r.Calls("cuEventRecord") == before { // the waiter may still be in an earlier C call
					require.Empty(r, result, "the wait ended without marking the queue")
					runtime.Gosched()
				}
				cancel()
				r.failure(<-result, accel.ErrCanceled)
				return nil
			}, b.Arg()))
		}
		r.holds(b, 0)
		before := r.Calls("cuEventRecord")
		r.holds(b, 0)
		r.ok(h.Sync(r.Context()))
		assert.Equal(r, before, r.Calls("cuEventRecord"), "the loan is over")
	})
}
