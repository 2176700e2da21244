package main

import (
	"math"
	"runtime/metrics"
	"slices"
	"time"

	"github.com/x448/float16"
	"golang.org/x/sync/errgroup"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/internal/stopwatch"
	"github.com/accel/accel/ops"
)

// result is about one call. With several goroutines, its times are those from one call to the next.
type result struct {
	name           string
	cost           cost
	rate           float64 // of the arithmetic of a large product of its type
	seconds, floor float64
	heap           float64 // bytes taken from Go's heap
	scratch        int64   // bytes that the device's pool grew by
}

func (r result) share() float64 { return r.floor / r.seconds }

// measure takes the best of several batches, which all the rigs run side by side.
func measure[T ops.Number](rigs []*rig[T], length time.Duration, run func(*rig[T]) error) (result, error) {
	const leastBatches, patience = 3, 5
	batch := func(count int) (time.Duration, error) {
		one := func(r *rig[T]) (time.Duration, error) {
			return stopwatch.Batch(r.h, count, func() error { return run(r) })
		}
		if len(rigs) == 1 {
			return one(rigs[0])
		}
		var all errgroup.Group
		start := time.Now()
		for _, r := range rigs {
			all.Go(func() error { _, err := one(r); return err })
		}
		err := all.Wait()
		return time.Since(start)/time.Duration(count) + 1, err
	}
	h := rigs[0].h
	if err := h.Trim(); err != nil {
		return result{}, err
	}
	held := h.MemoryStats().Pooled
	best, err := batch(1)
	r := result{scratch: h.MemoryStats().Pooled - held}
	heap, calls := heapSoFar(), 0
	for start, batches := time.Now(), 0; err == nil && (batches < leastBatches && time.Since(start) < patience*length || time.Since(start) < length); batches++ {
		var each time.Duration
		count := stopwatch.Count(length/(leastBatches+1), best)
		each, err = batch(count)
		best, calls = min(best, each), calls+count*len(rigs)
	}
	r.seconds, r.heap = best.Seconds()/float64(len(rigs)), (heapSoFar()-heap)/float64(calls)
	return r, err
}

func heapSoFar() float64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return float64(sample[0].Value.Uint64())
}

// limits are the most that the device has done in a second, at one size and from one number of
// goroutines. They are measured often, since a floor that is too high would hide every gap.
type limits struct {
	read, written, link float64
	copied              float64 // bytes read and written at once
	calls               float64
}

func (l *limits) floor(c cost, arithmetic float64) float64 {
	floor := max(1/l.calls, c.read/l.read, c.written/l.written, (c.read+c.written)/l.copied, c.arithmetic/arithmetic)
	if c.link > 0 {
		return max(floor, c.link/l.link)
	}
	return floor
}

func raiseLimits[T ops.Number](l *limits, rigs []*rig[T]) (err error) {
	raise := func(limit *float64, amount float64, run func(*rig[T]) error) {
		for range 2 {
			if err == nil {
				var r result
				r, err = measure(rigs, usualLength, run)
				*limit = max(*limit, amount/r.seconds)
			}
		}
	}
	bytes := rigs[0].moves(rigs[0].n, 0).read
	raise(&l.calls, 1, func(r *rig[T]) error { return accel.Copy(r.h, r.z.Slice(0, 1), r.y.Slice(0, 1)) })
	raise(&l.copied, 2*bytes, func(r *rig[T]) error { return accel.Copy(r.h, r.z, r.y) })
	if slices.ContainsFunc(rigs[0].operations, func(o operation) bool { return o.cost.link > 0 }) {
		raise(&l.link, bytes, func(r *rig[T]) error {
			return with(r.pinned, func(host accel.HostBuffer[T]) error { return accel.CopyToDevice(r.h, r.z, host) })()
		})
	}
	if rigs[0].h.Device().Type != accel.TypeCPU {
		l.read, l.written = l.copied, l.copied
		return err
	}
	// A processor has a path to memory each way, so neither reading nor writing gets all of a copy's traffic.
	l.read, l.written = max(l.read, l.copied/2), max(l.written, l.copied/2)
	raise(&l.written, bytes, func(r *rig[T]) error { return accel.Memset(r.h, r.z, 1) })
	raise(&l.read, 2*bytes, func(r *rig[T]) error {
		floats := func(b accel.Buffer[T]) accel.Buffer[float32] { return accel.Reinterpret[float32](b.Slice(0, r.n&^1)) }
		return blas.DotInto(r.h, blas.Vec(floats(r.x)), blas.Vec(floats(r.y)), floats(r.z).Slice(0, 1))
	})
	return err
}

// productRate returns the arithmetic that Gemm does in a second, at a size that suits it.
func productRate[T ops.Number](s *site) (float64, error) {
	switch any(*new(T)).(type) {
	case float64:
		return gemmRate[float64](s)
	case float32:
		return gemmRate[float32](s)
	case float16.Float16:
		return gemmRate[float16.Float16](s)
	}
	return math.Inf(1), nil
}

func gemmRate[T ops.Float](s *site) (float64, error) {
	n := 4096
	if s.h.Device().Type == accel.TypeCPU {
		n = 1024
	}
	x, y, z := accel.Reinterpret[T](s.x), accel.Reinterpret[T](s.y), accel.Reinterpret[T](s.z)
	for n*n > x.Len() {
		n /= 2
	}
	plain, err := s.h.Device().Open(accel.PlainFloat32()) // only the largest products can be split, so that is no floor for the rest
	if err != nil {
		return 0, err
	}
	defer plain.Close()
	r, err := measure([]*rig[T]{{h: plain}}, usualLength, func(r *rig[T]) error {
		return blas.Gemm(r.h, 1, blas.Mat(n, n, x), blas.Mat(n, n, y), 0, blas.Mat(n, n, z))
	})
	return 2 * math.Pow(float64(n), 3) / r.seconds, err
}
