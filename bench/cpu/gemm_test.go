//go:build cgo && unix

package cpu

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
)

func TestMain(m *testing.M) {
	device, err := accel.Select(accel.CPU)
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println("accel:", device.Runtime)
	fmt.Println("openblas:", describeOpenBLAS())
	m.Run()
}

func BenchmarkSquare(b *testing.B) {
	var shapes []shape
	for _, n := range []int{512, 1000, 1024, 2048, 4096} {
		shapes = append(shapes, shape{m: n, n: n, k: n})
	}
	compareAll(b, shapes)
}

func BenchmarkSmall(b *testing.B) {
	var shapes []shape
	for _, n := range []int{8, 32, 65, 128, 256} {
		shapes = append(shapes, shape{m: n, n: n, k: n})
	}
	compareAll(b, shapes)
}

func BenchmarkSkinny(b *testing.B) {
	compareAll(b, []shape{
		{m: 1, n: 4096, k: 4096},
		{m: 16, n: 4096, k: 1024},
		{m: 4096, n: 16, k: 1024},
		{m: 4096, n: 1, k: 4096},
		{m: 2048, n: 2048, k: 32},
	})
}

func BenchmarkTransposed(b *testing.B) {
	compareAll(b, []shape{
		{m: 1024, n: 1024, k: 1024, transA: true},
		{m: 1024, n: 1024, k: 1024, transB: true},
		{m: 1, n: 4096, k: 4096, transB: true},
		{m: 16, n: 4096, k: 1024, transB: true},
	})
}

func compareAll(b *testing.B, shapes []shape) {
	for _, s := range shapes {
		b.Run("float32/"+s.String(), func(b *testing.B) { compare[float32](b, s, 0x1p-23) })
	}
	for _, s := range shapes {
		b.Run("float64/"+s.String(), func(b *testing.B) { compare[float64](b, s, 0x1p-52) })
	}
}

func (s shape) String() string {
	letter := map[bool]string{false: "N", true: "T"}
	return fmt.Sprintf("%dx%dx%d_%s%s", s.m, s.n, s.k, letter[s.transA], letter[s.transB])
}

func (s shape) flops() float64 { return 2 * float64(s.m) * float64(s.n) * float64(s.k) }

func compare[T float](b *testing.B, s shape, epsilon float64) {
	r := rand.New(rand.NewPCG(1, 2))
	x, y := randomize(r, peerMemory[T](b, s.m*s.k)), randomize(r, peerMemory[T](b, s.k*s.n))
	contenders := []contender[T]{accelContender(b, s, x, y), openBLASContender(b, s, x, y)}
	slowForGonum := s.flops() > 1e10
	if !slowForGonum || !testing.Short() {
		contenders = append(contenders, gonumContender(b, s, x, y))
	}
	rates := make([]float64, len(contenders))
	for b.Loop() {
		for i, c := range contenders {
			if c.name == "gonum" && slowForGonum && rates[i] > 0 {
				continue // a turn of seconds averages its own noise
			}
			awaitIdle(b)
			rates[i] = max(rates[i], bestRate(s, c.multiply))
		}
	}
	b.ReportMetric(0, "ns/op") // the time of a round means nothing
	probe := randomize(r, make([]float64, s.n))
	want := apply(x, s.m, s.transA, apply(y, s.k, s.transB, probe))
	tolerance := 4 * epsilon * float64(s.k) * math.Sqrt(float64(s.n))
	for i, c := range contenders {
		require.InDeltaSlice(b, want, apply(c.result(), s.m, false, probe), tolerance, c.name)
		b.ReportMetric(rates[i], c.name+"-GFLOP/s")
		if i > 0 {
			b.ReportMetric(rates[0]/rates[i], "x-"+c.name)
		}
	}
}

// bestRate returns the GFLOP/s of the fastest batch of calls in one turn.
func bestRate(s shape, multiply func()) float64 {
	const turn, batchFlops = 100 * time.Millisecond, 1e7
	calls := int(math.Ceil(batchFlops / s.flops()))
	best := time.Duration(math.MaxInt64)
	for begun := time.Now(); time.Since(begun) < turn; {
		start := time.Now()
		for range calls {
			multiply()
		}
		best = min(best, time.Since(start))
	}
	return s.flops() * float64(calls) / float64(best.Nanoseconds())
}

// awaitIdle waits for the last contender's threads to stop spinning, as OpenBLAS's do for about
// a tenth of a second.
func awaitIdle(b *testing.B) {
	const interval, attempts = 20 * time.Millisecond, 50
	for range attempts {
		before := processorTime(b)
		time.Sleep(interval)
		if processorTime(b)-before < interval/10 {
			return
		}
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func randomize[T float](r *rand.Rand, data []T) []T {
	for i := range data {
		data[i] = T(2*r.Float64() - 1)
	}
	return data
}

// apply multiplies a dense matrix by a vector. Comparing C·v with A·(B·v) checks every element
// of C in quadratic time.
func apply[T float](matrix []T, rows int, transposed bool, vector []float64) []float64 {
	result := make([]float64, rows)
	_, stride := stored(rows, len(vector), transposed)
	for at, element := range matrix {
		row, col := stored(at/stride, at%stride, transposed)
		result[row] += float64(element) * vector[col]
	}
	return result
}
