package conformance

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/internal/conformance/gokernels"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
)

var goKernelCases = goKernelsOf([]testCase{
	{"Generics", testGoGenerics},
	{"RunsExactlyItsGrid", testGoGrids},
	{"PastTwoBillionThreads", testGoLargeGrid},
	{"StructLayout", testGoLayout},
	{"ConstantParameter", testGoConstant},
	{"Language", testGoLanguage},
	{"LargeVariables", testGoLargeVariables},
	{"SixteenBitFloats", testGoHalves},
	{"Math32", testGoMath[float32]},
	{"Math64", testGoMath[float64]},
	{"Transpose", testGoTranspose},
	{"BarriersAfterReturns", testGoScan},
	{"BarriersInAnIncompleteGroup", testGoRelay},
	{"GroupReductions", testGoGroupStats},
	{"Atomics32", testGoAtomics[int32]},
	{"Atomics64", testGoAtomics[int64]},
	{"MapAndReduce", testGoReduce},
	{"Misuse", testGoMisuse},
	{"FailureNamesItsLine", testGoFaults},
	{"FailureAtABarrier", testGoStall},
	{"FailureFollowsTheData", testGoFailureSpreads},
	{"FailureAmongManyLaunches", testGoFailureAmongMany},
	{"ManyFailures", testGoManyFailures},
	{"FailureInAGraph", testGoFailureInGraph},
})

// goKernelsOf counts the cases as unsupported on a device that has no Go kernels.
func goKernelsOf(cases []testCase) []testCase {
	for i, c := range cases {
		cases[i] = testCase{"GoKernel" + c.name, func(s *suite) {
			s.supported(gokernels.Count(s.h, accel.Threads(1), alloc[uint8](s, s.h, 1)))
			c.run(s)
		}}
	}
	return cases
}

func drawn[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

// inGo runs a kernel as plain Go, in a row of groups.
func inGo(threads, group int, f func(kernel.Thread)) {
	kernel.Grid{Size: kernel.Point{X: threads, Y: 1, Z: 1}, GroupSize: kernel.Point{X: group, Y: 1, Z: 1}}.Run(f)
}

func testGoGenerics(s *suite) {
	type celsius float32
	x, y := upload[celsius](s, 0, 1, 2, 3, 4), upload[celsius](s, 10, 20, 30, 40, 50)
	s.ok(gokernels.Axpy(s.h, accel.Threads(3), 0.5, x.Slice(2, 5), y.Slice(1, 4)))
	assert.Equal(s, []celsius{10, 21, 31.5, 42, 50}, download(s, y))

	both := upload[int32](s, math.MaxInt32, 1, 5, 6)
	s.ok(gokernels.Axpy(s.h, accel.Threads(2), 2, both.Slice(0, 2), both.Slice(2, 4)))
	assert.Equal(s, []int32{math.MaxInt32, 1, 3, 8}, download(s, both), "views of one buffer, and a product that wraps")

	// The second view is aligned only as Go needs.
	parts := upload(s, 1.0, 2, 0, 3, 4, 0)
	z, w := accel.Reinterpret[complex128](parts.Slice(0, 2)), accel.Reinterpret[complex128](parts.Slice(3, 5))
	s.supported(gokernels.Axpy(s.h, accel.Threads(1), 1i, z, w))
	s.ok(gokernels.Axpy(s.h, accel.Threads(1), 1, z, z))
	assert.Equal(s, []float64{2, 4, 0, 1, 5, 0}, download(s, parts))
}

func testGoGrids(s *suite) {
	for _, c := range []struct {
		grid    accel.Grid
		threads int
	}{
		{accel.Threads(10007), 10007}, {accel.Threads(0, 5), 0}, {accel.Threads(37, 41), 37 * 41},
		{accel.Threads(3, 5, 7), 105}, {accel.Threads(1, 70001).Of(1, 1), 70001}, {accel.Groups(3, 2).Of(5, 3), 90},
	} {
		visits := alloc[uint8](s, s.h, c.threads+300)
		s.ok(gokernels.Count(s.h, c.grid, visits))
		holds(s, visits.Slice(0, c.threads), 1)
		holds(s, visits.Slice(c.threads, visits.Len()), 0)
	}
}

func testGoLargeGrid(s *suite) {
	size := int64(1<<31 + 8)
	s.needsMemory(size)
	if s.device.Type != accel.TypeGPU || s.isDouble() {
		s.Skip("it takes too long without a GPU")
	}
	n := int(size)
	visits := alloc[uint8](s, s.h, n)
	defer visits.Free()
	s.ok(gokernels.Count(s.h, accel.Threads(n), visits))
	s.ok(visits.Slice(n-3, n-2).CopyFrom([]uint8{9}))
	holds(s, visits.Slice(0, n-3), 1)
	peak, err := gokernels.FindPeak(s.h, accel.Threads(n/8, 8), visits)
	s.ok(err)
	assert.Equal(s, gokernels.Peak{Value: 9, X: int32(n/8 - 3), Y: 7}, peak)
}

func testGoConstant(s *suite) {
	const count, reach = 3, 10
	values := drawn(simt.SpecialThreads+reach, s.random.Int32)
	x := upload(s, values...)
	for threads, comb := range map[int]gokernels.Comb{
		100: {Teeth: 2, Step: 7, Scale: 3}, simt.SpecialThreads: {Teeth: 4, Step: 5, Scale: -2}, simt.SpecialThreads + 1: {Teeth: 2, Step: 9, Scale: 1},
	} {
		want, sums := make([]int32, threads), alloc[int32](s, s.h, threads)
		inGo(threads, 1, func(t kernel.Thread) { gokernels.CombGo(t, count, comb, values, want) })
		s.ok(gokernels.Combed(s.h, accel.Threads(threads), count, comb, x, sums))
		assert.True(s, slices.Equal(want, download(s, sums)), comb)
	}
	// The first reaches one past the end, and the second would wrap round to the start.
	for _, step := range []int{x.Len() / 2, math.MinInt} {
		s.ok(gokernels.Combed(s.h, accel.Threads(1), count, gokernels.Comb{Teeth: count, Step: step}, x, alloc[int32](s, s.h, 1)))
		s.refused(s.h.Sync(context.Background()), accel.ErrOutOfRange, "")
	}
}

func testGoLayout(s *suite) {
	items := drawn(100, func() (m gokernels.Mixed) {
		r := s.random
		m.Flag, m.Wide, m.Narrow, m.Z = r.IntN(2) == 0, r.NormFloat64(), int8(r.Int()), complex(r.Float32(), r.Float32())
		m.Small, m.Tail.B, m.Last = [3]int16{1, 2, int16(r.Int())}, byte(r.Int()), byte(r.Int())
		return m
	})
	like, b := items[7], upload(s, items...)
	s.supported(gokernels.Layout(s.h, accel.Threads(len(items)), 200, like, struct{}{}, b))
	inGo(len(items), 1, func(t kernel.Thread) { gokernels.LayoutGo(t, 200, like, struct{}{}, items) })
	assert.Equal(s, items, download(s, b))
}

func testGoLanguage(s *suite) {
	const threads, cols = 50, 10
	in, want := drawn(threads*cols, func() int { return s.random.Int() >> s.random.IntN(60) }), make([]int, threads*cols)
	in[9] = math.MinInt16
	out := alloc[int](s, s.h, len(want))
	s.supported(gokernels.Language(s.h, accel.Threads(threads), cols, upload(s, in...), out))
	inGo(threads, 1, func(t kernel.Thread) { gokernels.LanguageGo(t, cols, in, want) })
	assert.Equal(s, want, download(s, out))
}

func testGoLargeVariables(s *suite) {
	out := alloc[float32](s, s.h, 300)
	s.ok(gokernels.Roomy(s.h, accel.Threads(out.Len()), gokernels.Wide{Ł: 2}, out))
	for i, got := range download(s, out) {
		assert.Equal(s, float32(i+3), got)
	}
}

func testGoHalves(s *suite) {
	x := []float32{0, float32(math.Inf(-1)), 65519.99, 65520, 0x1p-25, 0x1.002p-25, 1 + 0x1p-11, 1 + 0x3p-11, 1 + 0x1p-8, math.MaxFloat32}
	x = append(x, drawn(1000, func() float32 { return float32(math.Ldexp(s.random.NormFloat64(), s.random.IntN(50)-30)) })...)
	n := len(x)
	half, brain, back := alloc[float16.Float16](s, s.h, n), alloc[bfloat16.BFloat16](s, s.h, n), alloc[[2]float32](s, s.h, n)
	s.ok(gokernels.Halves(s.h, accel.Threads(n), upload(s, x...), half, brain, back))
	wantHalf, wantBrain, wantBack := make([]float16.Float16, n), make([]bfloat16.BFloat16, n), make([][2]float32, n)
	inGo(n, 1, func(t kernel.Thread) { gokernels.HalvesGo(t, x, wantHalf, wantBrain, wantBack) })
	assert.Equal(s, wantHalf, download(s, half))
	assert.Equal(s, wantBrain, download(s, brain))
	assert.Equal(s, wantBack, download(s, back))
}

func testGoMath[T kernel.Float](s *suite) {
	in := []T{0, 1, 0.5, 2, -2.5, 3, 1.5, -0.25, kernel.Inf[T](1), 2, kernel.NaN[T](), 1}
	in = append(in, drawn(400, func() T { return T(3 * s.random.NormFloat64()) })...)
	n := len(in) / 2
	want, out := make([][gokernels.Functions]T, n), alloc[[gokernels.Functions]T](s, s.h, n)
	s.supported(gokernels.Math(s.h, accel.Threads(n), upload(s, in...), out))
	inGo(n, 1, func(t kernel.Thread) { gokernels.MathGo(t, in, want) })
	tolerance := 0x1p-19
	if T(1+0x1p-40) != 1 {
		tolerance = 0x1p-43 // Go's own Gamma and Pow are no nearer
	}
	for i, row := range download(s, out) {
		for f, got := range row {
			right := want[i][f]
			near := f >= gokernels.ExactFunctions && math.Abs(float64(got-right)) <= tolerance*math.Abs(float64(right))
			assert.True(s, got == right || kernel.IsNaN(got) && kernel.IsNaN(right) || near, "function %d of %v is %v, not %v", f, in[2*i:2*i+2], got, right)
		}
	}
}

func testGoTranspose(s *suite) {
	const rows, cols = 70, 45
	in, out := drawn(rows*cols, s.random.Float32), alloc[float32](s, s.h, rows*cols)
	s.ok(gokernels.Transpose(s.h, accel.Groups(2, 3), rows, cols, upload(s, in...), out))
	for i, got := range download(s, out) {
		if want := in[i%rows*cols+i/rows]; got != want {
			s.Fatalf("element %d is %v, not %v", i, got, want)
		}
	}
}

func testGoScan(s *suite) {
	const group, n = 96, 3*96 + 50
	values := drawn(n, func() int32 { return s.random.Int32N(100) })
	want := slices.Clone(values)
	for i := range want {
		if odd := i/group%2 == 1; i%group > 0 {
			want[i] += want[i-1]
		} else if odd {
			want[i] = 0
		}
	}
	for _, grid := range []accel.Grid{accel.Groups(5).Of(group), accel.Threads(n).Of(group)} {
		b := upload(s, values...)
		s.ok(gokernels.Scan(s.h, grid, n, b))
		assert.Equal(s, want, download(s, b))
	}
}

func testGoRelay(s *suite) {
	values := upload[int32](s, 1, 2, 3, 4, 5)
	s.ok(gokernels.Relay(s.h, accel.Threads(5), values))
	assert.Equal(s, []int32{1, 3, 7, 15, 31}, download(s, values))
}

func testGoGroupStats(s *suite) {
	const width, height = 70, 11
	values := drawn(width*height, func() float32 { return s.random.Float32() - 0.2 })
	for _, group := range []kernel.Point{{X: 32, Y: 8, Z: 1}, {X: 7, Y: 3, Z: 1}} {
		want, stats := make([]gokernels.Stats, len(values)), alloc[gokernels.Stats](s, s.h, len(values))
		s.ok(gokernels.GroupStats(s.h, accel.Threads(width, height).Of(group.X, group.Y), upload(s, values...), stats))
		kernel.Grid{Size: kernel.Point{X: width, Y: height, Z: 1}, GroupSize: group}.Run(func(t kernel.Thread) { gokernels.GroupStatsGo(t, values, want) })
		assert.Equal(s, want, download(s, stats), "groups of %v", group)
	}
}

func testGoAtomics[T int32 | int64](s *suite) {
	const n, groups = 3000, 12
	values := drawn(n, func() T { return T(s.random.Uint64()) })
	totals := upload(s, gokernels.Totals[T]{And: -1})
	s.supported(gokernels.Atomics(s.h, accel.Threads(n), upload(s, values...), totals))
	want := gokernels.Totals[T]{Least: slices.Min(values), Most: slices.Max(values), And: 0x70f, Or: 0x70f, Retried: 3 * groups, Float: n * 0x1p-140}
	for _, v := range values {
		want.Sum, want.Xor, want.Double = want.Sum+v, want.Xor^v, want.Double+float64(v&0xff)
	}
	got := download(s, totals)[0]
	assert.Contains(s, values, got.Swapped)
	want.Swapped, want.Evicted, want.FloatMost = got.Swapped, want.Sum-got.Swapped, float32(want.Most)
	assert.Equal(s, want, got)
}

func testGoReduce(s *suite) {
	const most = 300_007
	x, y := drawn(most, func() int64 { return s.random.Int64N(1000) }), drawn(most, func() int64 { return s.random.Int64N(1000) })
	bx, by, result := upload(s, x...), upload(s, y...), upload[int64](s, -1, -1)
	for _, n := range []int{0, 1, 255, 2048, 4097, most} {
		var want int64
		for i := range n {
			want += (x[i] - y[i]) * (x[i] - y[i])
		}
		got, err := gokernels.Distance(s.h, accel.Threads(n), bx, by)
		s.ok(err)
		assert.Equal(s, want, got, "of %d", n)
		s.ok(s.record(func(rec *accel.Handle) error { return gokernels.DistanceInto(rec, accel.Threads(n), result, bx, by) }).Replay(s.h))
		assert.Equal(s, []int64{want, -1}, download(s, result), "of %d, in a graph", n)
	}
	_, err := gokernels.Distance(s.h, accel.Threads(most+1), bx, by)
	s.refused(err, accel.ErrOutOfRange, "")

	values := make([]uint8, 50*30*7)
	values[(4*30+17)*50+3], values[(6*30+1)*50] = 200, 200
	peak, err := gokernels.FindPeak(s.h, accel.Threads(50, 30, 7), upload(s, values...))
	s.ok(err)
	assert.Equal(s, gokernels.Peak{Value: 200, X: 3, Y: 17, Z: 4}, peak)
}

func testGoMisuse(s *suite) {
	x, freed := upload[float32](s, 1, 2), upload[float32](s, 1, 2)
	s.ok(freed.Free())
	axpy := func(grid accel.Grid, y accel.Buffer[float32]) error { return gokernels.Axpy(s.h, grid, 1, x, y) }
	s.refused(axpy(accel.Threads(2), freed), accel.ErrClosed, "y")
	s.refused(axpy(accel.Threads(0), freed), accel.ErrClosed, "y")
	s.refused(axpy(accel.Threads(2), x.Slice(1, 3)), accel.ErrInvalidArgument, "y")
	for _, grid := range []accel.Grid{
		{}, accel.Threads(-1), accel.Groups(2), accel.Threads(2).Of(0), accel.Threads(2).Of(64, 64), accel.Threads(2).Shared(8),
		accel.Threads(math.MaxInt/2, math.MaxInt/2), accel.Groups(math.MaxInt).Of(256),
	} {
		s.refused(axpy(grid, x), accel.ErrInvalidArgument, "grid")
	}
	s.refused(gokernels.Transpose(s.h, accel.Groups(1).Of(64), 1, 1, x, x), accel.ErrInvalidArgument, "grid")
	s.refused(gokernels.Axpy(nil, accel.Threads(2), 1, x, x), accel.ErrInvalidArgument, "h")
	s.refused(gokernels.DistanceInto(s.h, accel.Threads(2), x.Slice(0, 0), x, x), accel.ErrInvalidArgument, "result")
	_, err := s.h.Record(func(rec *accel.Handle) error { return second(gokernels.Distance(rec, accel.Threads(2), x, x)) })
	s.refused(err, accel.ErrInvalidArgument, "h")
	assert.Equal(s, []float32{1, 2}, download(s, x))

	if s.device.Backend != "cpu" && !child.Race() {
		s.ok(axpy(accel.Threads(2), x))
		allocations := testing.AllocsPerRun(200, func() { _ = axpy(accel.Threads(2), x) })
		assert.Zero(s, allocations, fmt.Sprint("allocations in a launch on ", s.device))
	}
}
