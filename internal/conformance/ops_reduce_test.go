package conformance

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stretchr/testify/assert"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/ops"
)

var axes = []ops.Axis{ops.Whole, ops.EachRow, ops.EachColumn}

// lineOf returns which of an axis's lines an element is in, and its position there.
func (e extent) lineOf(axis ops.Axis, row, col int) (line, position int) {
	switch axis {
	case ops.EachRow:
		return row, col
	case ops.EachColumn:
		return col, row
	}
	return 0, row*e.cols + col
}

func linesOf[R exactly, T ops.Number](x *specimen[T], axis ops.Axis) [][]R {
	last, length := x.lineOf(axis, x.rows-1, x.cols-1)
	all := make([]R, x.rows*x.cols)
	for row := range x.rows {
		for col := range x.cols {
			line, position := x.lineOf(axis, row, col)
			all[line*(length+1)+position] = decode[R](x.at(row, col))
		}
	}
	return slices.AppendSeq(make([][]R, 0, last+1), slices.Chunk(all, length+1))
}

// runningSum is compensated, so that it can judge float64 too.
type runningSum[R exactly] struct {
	high, low R
	scale     float64
}

func (r *runningSum[R]) add(v R) {
	sum := r.high + v
	if part := sum - r.high; math.Abs(float64(part)) <= math.MaxFloat64 { // an infinity has no remainder
		r.low += r.high - (sum - part) + (v - part)
	}
	r.high, r.scale = sum, r.scale+math.Abs(float64(v))
}

func judgeSum[Out ops.Number, R exactly](got Out, r runningSum[R]) (Out, bool) {
	want := converted[Out](r.high + r.low)
	if _, integer := any(r.high).(int64); integer {
		return want, got == want
	}
	const units = 32
	return want, within(got, float64(r.high+r.low), units, r.scale)
}

// summands has a special value in about every other line, and does not overflow.
func summands[T ops.Number](s *suite, shape extent, axis ops.Axis) func(row, col int) T {
	_, last := shape.lineOf(axis, shape.rows-1, shape.cols-1)
	if formatOf[T]().bits == 0 {
		return awkward[T](s)
	}
	return seasoned(s, ordinary[T](s, 0.125, 1), 2*last+2, extremes[T]()[:8]...)
}

func testOpsSum[T ops.Number, R exactly](s *suite) {
	checkSums[T, T, R](s)
	switch bits := formatOf[T]().bits; {
	case bits == 0 && s.computesWide():
		checkSums[int64, T, R](s)
	case bits > 0 && bits < 24:
		checkSums[float32, T, R](s)
	}
}

// computesWide reports whether the device sums integers to int64, which vendors' libraries do not.
func (s *suite) computesWide() bool {
	return accel.StatusOf(second(ops.Sum[int64](s.h, upload[int8](s, 1)))) != accel.ErrUnsupported
}

func checkSums[Out, T ops.Number, R exactly](s *suite) {
	for _, axis := range slices.Concat(axes, axes) {
		for _, shape := range extents[T](s) {
			x := newSpecimen(s, shape, summands[T](s, shape, axis))
			lines := linesOf[R](x, axis)
			dst := newVector[Out](s, len(lines), nil)
			s.supported(ops.SumInto(s.h, dst.vector(), x.array(), axis))
			dst.expect(s, fmt.Sprintf("SumInto of %v along %d", x, axis), func(_, i int, got Out) (Out, bool) {
				var sum runningSum[R]
				for _, v := range lines[i] {
					sum.add(v)
				}
				return judgeSum(got, sum)
			})
			if axis == ops.Whole {
				again, err := ops.Sum[Out](s.h, x.array())
				s.ok(err)
				dst.equals(s, "the same sum again", func(_, _ int) Out { return again })
			}
		}
	}
}

func testOpsPrefixSum[T ops.Number, R exactly](s *suite) {
	checkPrefixSums[T, T, R](s, true)
	if formatOf[T]().bits == 0 {
		checkPrefixSums[int64, T, R](s, false)
		checkPrefixSums[int32, T, R](s, false)
	} else {
		checkPrefixSums[float32, T, R](s, false)
	}
	if _, single := any(*new(T)).(float32); single && s.compilesGoKernels() {
		checkPrefixSumsInRounds(s)
	}
}

// checkPrefixSumsInRounds has so many lines that a kernel's team goes through a whole one.
func checkPrefixSumsInRounds(s *suite) {
	shapes := map[ops.Axis]extent{ops.EachRow: {513, 4100}}
	if s.thoroughOps() {
		shapes[ops.EachColumn] = extent{130, 33_000}
	}
	for axis, shape := range shapes {
		want, sums := make([]float32, shape.rows*shape.cols), make([]float32, max(shape.rows, shape.cols))
		for i := range want {
			want[i] = float32(i % 13)
		}
		data := upload(s, want...)
		for i, v := range want {
			line, _ := shape.lineOf(axis, i/shape.cols, i%shape.cols)
			sums[line] += v
			want[i] = sums[line]
		}
		x := blas.Mat(shape.rows, shape.cols, data)
		s.ok(ops.PrefixSum(s.h, x, x, axis))
		require.True(s, slices.Equal(want, download(s, data)), "PrefixSum of %v along %d", shape, axis)
	}
}

func checkPrefixSums[Out, T ops.Number, R exactly](s *suite, inPlace bool) {
	for _, axis := range axes {
		for _, shape := range extents[T](s) {
			x, dst := newSpecimen(s, shape, summands[T](s, shape, axis)), newSpecimen[Out](s, shape, nil)
			if inPlace {
				dst = any(output(s, x)).(*specimen[Out])
			}
			s.supported(ops.PrefixSum(s.h, dst.array(), x.array(), axis))
			sums := make([]runningSum[R], max(shape.rows, shape.cols))
			dst.expect(s, fmt.Sprintf("PrefixSum of %v along %d", x, axis), func(row, col int, got Out) (Out, bool) {
				line, _ := shape.lineOf(axis, row, col)
				sums[line].add(decode[R](x.at(row, col)))
				return judgeSum(got, sums[line])
			})
		}
	}
}

// contestants has many ties, or none, or is sorted, and has an extreme in about every other line.
func contestants[T ops.Number](s *suite, shape extent, axis ops.Axis) func(row, col int) T {
	_, last := shape.lineOf(axis, shape.rows-1, shape.cols-1)
	slope, only := int64(1-2*s.random.IntN(2)), extremes[T]()[s.random.IntN(len(extremes[T]()))]
	return seasoned(s, []func(row, col int) T{
		ordinary[T](s, 0, 3),
		func(_, _ int) T { return encode[T](int64(s.random.IntN(9) - 4)) },
		func(row, col int) T { return encode[T](slope * int64(row+col)) },
		func(_, _ int) T { return only },
	}[s.random.IntN(4)], last/2+2, extremes[T]()...)
}

// ranked compares positions in a line: NaNs first, then from the best, which sign says.
func ranked[R exactly](line []R, sign int) func(i, j int) int {
	return func(i, j int) int {
		if a, b := float64(line[i]), float64(line[j]); math.IsNaN(a) || math.IsNaN(b) {
			return cmp.Or(cmp.Compare(a, b), i-j)
		}
		return cmp.Or(sign*cmp.Compare(line[j], line[i]), i-j)
	}
}

func bestOf[R exactly](line []R, sign int) (best int) {
	order := ranked(line, sign)
	for i := range line {
		if order(i, best) < 0 {
			best = i
		}
	}
	return best
}

func testOpsMinMax[T ops.Number, R exactly](s *suite) {
	for i, into := range []func(*accel.Handle, accel.Buffer[T], ops.Array[T], ops.Axis) error{ops.MaxInto[T], ops.MinInto[T]} {
		for _, axis := range axes {
			for _, shape := range extents[T](s) {
				x := newSpecimen(s, shape, contestants[T](s, shape, axis))
				lines := linesOf[R](x, axis)
				judge := func(_, line int, got T) (T, bool) {
					want := lines[line][bestOf(lines[line], 1-2*i)]
					return encode[T](want), decode[R](got) == want || identical(got, encode[T](want))
				}
				dst := newVector[T](s, len(lines), nil)
				s.supported(into(s.h, dst.vector(), x.array(), axis))
				dst.expect(s, fmt.Sprintf("extreme %d of %v along %d", i, x, axis), judge)
				if axis == ops.Whole {
					got, err := []func(*accel.Handle, ops.Array[T]) (T, error){ops.Max[T], ops.Min[T]}[i](s.h, x.array())
					s.ok(err)
					want, ok := judge(0, 0, got)
					assert.True(s, ok, "extreme %d of %v is %v, not %v", i, x, got, want)
				}
			}
		}
	}
}

func testOpsArgMinMax[T ops.Number, R exactly](s *suite) {
	for i, into := range []func(*accel.Handle, accel.Buffer[int64], ops.Array[T], ops.Axis) error{ops.ArgMaxInto[T], ops.ArgMinInto[T]} {
		for _, axis := range axes {
			for _, shape := range extents[T](s) {
				x := newSpecimen(s, shape, contestants[T](s, shape, axis))
				lines := linesOf[R](x, axis)
				dst := newVector[int64](s, len(lines), nil)
				s.supported(into(s.h, dst.vector(), x.array(), axis))
				dst.equals(s, fmt.Sprintf("index %d of %v along %d", i, x, axis), func(_, line int) int64 { return int64(bestOf(lines[line], 1-2*i)) })
				if axis == ops.Whole {
					got, err := []func(*accel.Handle, ops.Array[T]) (int, error){ops.ArgMax[T], ops.ArgMin[T]}[i](s.h, x.array())
					s.ok(err)
					assert.Equal(s, bestOf(lines[0], 1-2*i), got, x)
				}
			}
		}
	}
}

func testOpsTopK[T ops.Number, R exactly](s *suite) {
	for i := range 2 {
		for variant, most := range []int{1, 12, 300, math.MaxInt} {
			shapes := extents[T](s)
			if variant == 1 && (i == 0 && s.level == 2 || s.compilesGoKernels()) { // the kernels pick, sift, and choose among blocks
				shapes = append(shapes, extent{3, 70}, extent{3, 300}, extent{2, 2300})
			}
			for _, shape := range shapes {
				if most > 300 && !s.thoroughOps() {
					shape.cols = min(shape.cols, 2500)
				}
				k := min(most, shape.cols)
				k -= s.random.IntN(2) * s.random.IntN(k)
				checkChoice[T, R](s, newSpecimen(s, shape, contestants[T](s, shape, ops.EachRow)), k, 1-2*i, variant == 0)
			}
		}
	}
	if _, single := any(*new(T)).(float32); single && s.thoroughOps() {
		// These are sifted with their plans compiled in, whole and by blocks. Ties overflow the lists of some rows.
		for _, shape := range []extent{{1030, 300}, {1030, 2100}} {
			plain := ordinary[T](s, 0, 3)
			checkChoice[T, R](s, byRows(s, shape, func(row, col int) T {
				return []T{plain(row, col), encode[T](int64(col % 2))}[row%2]
			}), 30, 1, false)
		}
	}
}

// checkChoice takes the k best, which sign says. It may ask for their values and indices apart.
func checkChoice[T ops.Number, R exactly](s *suite, x *specimen[T], k, sign int, apart bool) {
	choose := ops.TopK[T]
	if sign < 0 {
		choose = ops.BottomK[T]
	}
	order := make([][]int, x.rows)
	for row, line := range linesOf[R](x, ops.EachRow) {
		for col := range line {
			order[row] = append(order[row], col)
		}
		slices.SortFunc(order[row], ranked(line, sign))
	}
	values, indices := newSpecimen[T](s, extent{x.rows, k}, nil), newSpecimen[int64](s, extent{x.rows, k}, nil)
	if apart {
		s.supported(choose(s.h, values.array(), nil, x.array()))
		s.ok(choose(s.h, nil, indices.array(), x.array()))
	} else {
		s.ok(choose(s.h, values.array(), indices.array(), x.array()))
	}
	what := fmt.Sprintf("the best %d by sign %d of %v", k, sign, x)
	indices.equals(s, what, func(row, place int) int64 { return int64(order[row][place]) })
	values.equals(s, what, func(row, place int) T { return x.at(row, order[row][place]) })
}
