package blas

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/device"
	"github.com/accel/accel/bench/internal/duel"
)

type rig struct {
	*testing.B
	h      *accel.Handle
	random *rand.Rand
}

// newRig keeps Gemm plain, as are the routines that are measured against it.
func newRig(b *testing.B) *rig {
	return &rig{b, device.Open(b, "", accel.PlainFloat32()), rand.New(rand.NewPCG(1, 2))}
}

func (r *rig) run(name string, f func(*rig)) {
	r.Run(name, func(b *testing.B) { f(&rig{b, r.h, r.random}) })
}

func (r *rig) ok(err error) {
	if err != nil { // require alone would cost more than some of the calls
		require.NoError(r, err)
	}
}

func (r *rig) onProcessor() bool { return r.h.Device().Type == accel.TypeCPU }

// contender makes a call so many times, and waits.
func (r *rig) contender(name string, times int, call func() error) duel.Contender {
	return duel.Contender{Name: name, Run: func() {
		for range times {
			r.ok(call())
		}
		r.ok(r.h.Sync(r.Context()))
	}}
}

func draw[T float32 | float64](r *rig, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(2*r.random.Float64() - 1)
	}
	return values
}

func upload[T any](r *rig, values []T) accel.Buffer[T] {
	b, err := accel.Upload(r.h, values)
	r.ok(err)
	r.Cleanup(func() { assert.NoError(r, b.Free()) })
	return b
}

func elementOf[T any](r *rig, b accel.Buffer[T], i int) T {
	values, err := b.Slice(i, i+1).Download()
	r.ok(err)
	return values[0]
}

func dotOf(x, y []float32) (sum float64) {
	for i := range x {
		sum += float64(x[i]) * float64(y[i])
	}
	return sum
}
