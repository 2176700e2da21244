package opencl

import (
	"fmt"
	"math"
	"testing"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/duel"
	"github.com/accel/accel/driver"
)

// BenchmarkGemm times square products beside CLBlast with the parameters that it ships. Both
// times include packing.
func BenchmarkGemm(b *testing.B) {
	h := open(b)
	b.Logf("%s, %s", h.Device().Name, h.Device().Runtime)
	sizes := []int{1024, 4096, 8192}
	if h.Device().Type == driver.CPU {
		sizes = sizes[:1]
	}
	for _, n := range sizes {
		b.Run(fmt.Sprint("float32/", n), func(b *testing.B) { duelOn[float32](b, h, n) })
		b.Run(fmt.Sprint("float64/", n), func(b *testing.B) { duelOn[float64](b, h, n) })
	}
}

func duelOn[T float](b *testing.B, h *accel.Handle, n int) {
	s, flops, count := newSquare[T](b, h, n), 2*math.Pow(float64(n), 3), 1
	if h.Device().Type != driver.CPU {
		count = max(int(3e11/flops), 1) // some milliseconds
	}
	seconds := duel.Medians(b,
		duel.Contender{Name: theirs, Run: func() { s.multiply(theirs, count) }},
		duel.Contender{Name: ours, Run: func() { s.multiply(ours, count) }})
	for name, each := range seconds {
		s.check(name)
		b.ReportMetric(flops*float64(count)/each/1e9, "GFLOP/s-"+name)
	}
	b.ReportMetric(seconds[theirs]/seconds[ours], "×CLBlast")
}
