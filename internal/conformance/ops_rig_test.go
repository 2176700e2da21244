package conformance

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/element"
	"github.com/accel/accel/ops"
)

// opsCases ends with the survey, which must come after every case that compiles.
func opsCases() []testCase {
	return slices.Concat(
		opsFloatCases[float32](), opsFloatCases[float64](), opsFloatCases[float16.Float16](), opsFloatCases[bfloat16.BFloat16](),
		opsNumberCases[int8, int64](), opsNumberCases[uint8, int64](), opsNumberCases[int32, int64](), opsNumberCases[int64, int64](),
		[]testCase{
			{"OpsRefusals", testOpsRefusals},
			{"OpsOfNothing", testOpsOfNothing},
			{"OpsBadIndices", ofManyKernels(testOpsBadIndices)},
			{"OpsInAGraph", ofManyKernels(testOpsInAGraph)},
			{"OpsSumInAGraph", compiled(testOpsSumInAGraph)},
			{"OpsPast2To31", testOpsPast2To31},
			{"OpsFloatsPast2To31", testOpsFloatsPast2To31},
			{"SupportTable", testSupportTable},
		})
}

func opsNumberCases[T ops.Number, R exactly]() []testCase {
	return typedOps[T]([]testCase{
		{"Fill", testOpsFill[T, R]},
		{"Convert", testOpsConvert[T, R]},
		{"Arithmetic", testOpsArithmetic[T, R]},
		{"Gather", testOpsGather[T]},
		{"Sum", testOpsSum[T, R]},
		{"MinMax", testOpsMinMax[T, R]},
		{"ArgMinMax", testOpsArgMinMax[T, R]},
		{"TopK", testOpsTopK[T, R]},
		{"PrefixSum", testOpsPrefixSum[T, R]},
	})
}

func opsFloatCases[T ops.Float]() []testCase {
	return append(opsNumberCases[T, float64](), typedOps[T]([]testCase{
		{"Div", testOpsDiv[T]},
		{"Functions", testOpsFunctions[T]},
		{"Softmax", testOpsSoftmax[T]},
		{"CrossEntropy", testOpsCrossEntropy[T]},
		{"Norms", testOpsNorms[T]},
		{"RowGradients", testOpsRowGradients[T]},
		{"Random", testOpsRandom[T]},
	})...)
}

// typedOps names the cases. Each type of each kernel costs a compilation, so on a processor OpenCL
// takes float32 alone, and SYCL only its streams and sums. Doubles take none of these, and
// under -short the CPU takes the other types only for their streams.
func typedOps[T ops.Number](cases []testCase) []testCase {
	for i, c := range cases {
		cases[i] = testCase{fmt.Sprintf("Ops%s-%v", c.name, element.TypeOf[T]()), compiled(func(s *suite) {
			sampled := element.TypeOf[T]() == driver.Float32 && (s.triesEveryKernel() || !s.isDouble() && (c.name == "Random" || c.name == "Sum"))
			if !sampled && (!s.everyInstance() || testing.Short() && s.device.Backend == "cpu" && c.name != "Random") {
				s.Skip(leftOut)
			}
			c.run(s)
		})}
	}
	return cases
}

const leftOut = "it is left out here to save time; ACCEL_TEST_THOROUGH=1 runs it"

func (s *suite) triesEveryKernel() bool {
	return s.thoroughOps() || !s.compilesGoKernels() || s.device.Backend == "opencl"
}

// ofManyKernels is compiled for a case that takes most of the kernels.
func ofManyKernels(run func(*suite)) func(*suite) {
	return compiled(func(s *suite) {
		if !s.triesEveryKernel() {
			s.Skip(leftOut)
		}
		run(s)
	})
}

// isDouble reports whether this process was started to run on a test double.
func (s *suite) isDouble() bool { return strings.Contains(s.Name(), "Double/") }

const thoroughVariable = "ACCEL_TEST_THOROUGH"

// thoroughOps says whether to leave no case out, as real accelerators do.
func (s *suite) thoroughOps() bool {
	return os.Getenv(thoroughVariable) != "" || s.device.Type != accel.TypeCPU && !s.isDouble()
}

// everyInstance says whether to try every element type: where that takes no compilation, too.
func (s *suite) everyInstance() bool {
	return s.thoroughOps() || !s.compilesGoKernels() && (s.level == 0 || !testing.Short())
}

func (s *suite) compilesGoKernels() bool {
	return slices.Contains([]accel.Language{accel.CUDAC, accel.HIPC, accel.OpenCLC}, s.device.Language)
}

// compiled leaves out, under -short, a case that would compile kernels.
func compiled(run func(*suite)) func(*suite) {
	return func(s *suite) {
		if testing.Short() && s.compilesGoKernels() {
			s.Skip("it compiles kernels")
		}
		run(s)
	}
}

type extent struct{ rows, cols int }

// extents returns shapes for one variant of an operation. The large ones cross the sizes at which
// rows are cut into tiles and parts.
func extents[T ops.Number](s *suite) []extent {
	side := func(bits int) int { return 1 + s.random.IntN(1<<s.random.IntN(bits+1)) }
	large := []extent{{1, 70_001}, {70_001, 1}, {3, 9001}, {9001, 3}, {131, 259}, {5, 4099}, {4099, 5}, {1030, 17}, {17, 2048}}
	// These take so many threads that their plans are compiled in.
	crowded := []extent{{66_000, 3}, {33_000, 13}, {8200, 61}, {2100, 300}, {1030, 700}, {260, 2500}, {33, 20_011}}
	list := []extent{{side(6), side(7)}}
	switch {
	case os.Getenv(thoroughVariable) != "":
		return append(append(list, large...), crowded[s.random.IntN(len(crowded))], extent{1, 1}, extent{side(3), side(13)}, extent{side(13), side(3)}, extent{2, 140_000}, extent{140_000, 2})
	case s.thoroughOps():
		large = append(large, crowded...)
		return append(list, large[s.random.IntN(len(large))], extent{side(3), side(13)}, extent{side(13), side(3)})
	case testing.Short():
	case element.TypeOf[T]() == driver.Float32 || s.level == 0 && s.random.IntN(8) == 0:
		return append(list, large[s.random.IntN(len(large))])
	}
	return list
}

// longRows returns shapes whose compiled plans no extent has, if they lie by rows: a thread holds all
// that it can, or a team has a part of a row.
func longRows[T ops.Number](s *suite) []extent {
	if !s.thoroughOps() || element.TypeOf[T]() != driver.Float32 {
		return nil
	}
	return []extent{{257, 6200}, {129, 8300}}
}

// exactly is a type that holds every element of a kind.
type exactly interface{ float64 | int64 }

func decode[R exactly, T ops.Number](v T) R {
	switch v := any(v).(type) {
	case float32:
		return R(v)
	case float64:
		return R(v)
	case float16.Float16:
		return R(v.Float32())
	case bfloat16.BFloat16:
		return R(v.Float32())
	case int8:
		return R(v)
	case uint8:
		return R(v)
	case int32:
		return R(v)
	}
	return R(any(v).(int64))
}

// encode wraps an integer, and rounds a float through float32.
func encode[T ops.Number, R exactly](v R) (out T) {
	switch p := any(&out).(type) {
	case *float32:
		*p = float32(v)
	case *float64:
		*p = float64(v)
	case *float16.Float16:
		*p = float16.Fromfloat32(float32(v))
	case *bfloat16.BFloat16:
		*p = bfloat16.Fromfloat32(float32(v))
	case *int8:
		*p = int8(v)
	case *uint8:
		*p = uint8(v)
	case *int32:
		*p = int32(v)
	case *int64:
		*p = int64(v)
	}
	return out
}

// format describes a float: the bits of its significand, and the exponents of its least and
// greatest normal numbers. It is zero for an integer.
type format struct{ bits, least, greatest int }

func formatOf[T ops.Number]() format {
	return [...]format{
		driver.Float16: {11, -14, 15}, driver.BFloat16: {8, -126, 127}, driver.Float32: {24, -126, 127}, driver.Float64: {53, -1022, 1023},
		driver.Uint64: {},
	}[element.TypeOf[T]()]
}

// identical tells −0 from 0, and no NaN from another.
func identical[T ops.Number](got, want T) bool {
	g, w := decode[float64](got), decode[float64](want)
	return got == want && math.Signbit(g) == math.Signbit(w) || math.IsNaN(g) && math.IsNaN(w)
}

// within reports whether got is want, rounded to T after errors of so many units in the last place
// of the type that T is computed in, at a scale.
func within[T ops.Number](got T, want, units, scale float64) bool {
	g, f, computed := decode[float64](got), formatOf[T](), formatOf[float32]()
	if f.bits > computed.bits {
		computed = f
	}
	if identical(got, encode[T](want)) || math.IsNaN(want) || math.IsInf(want, 0) {
		return identical(got, encode[T](want))
	}
	rounding := math.Ldexp(max(math.Abs(want), math.Ldexp(1, f.least)), -f.bits)
	return math.Abs(g-want) <= rounding+math.Ldexp(units*scale, 1-computed.bits)+math.Ldexp(16, computed.least)
}

// specimen is a view of a random layout, among elements that must not change.
type specimen[T ops.Number] struct {
	extent
	offset, stride     int
	transposed, buffer bool
	memory             []T
	data               accel.Buffer[T]
}

func (a *specimen[T]) String() string {
	return fmt.Sprintf("%d×%d %v at %d, stride %d, transposed %t", a.rows, a.cols, element.TypeOf[T](), a.offset, a.stride, a.transposed)
}

// newSpecimen fills a matrix from next, or with the guard for nil.
func newSpecimen[T ops.Number](s *suite, shape extent, next func(row, col int) T) *specimen[T] {
	a := &specimen[T]{extent: shape, transposed: s.random.IntN(3) == 0, buffer: shape.rows == 1 && s.random.IntN(2) == 0}
	if s.random.IntN(2) == 0 {
		a.stride = 1 + s.random.IntN(4)
	}
	return a.place(s, next)
}

// byRows is newSpecimen for a matrix that is never transposed.
func byRows[T ops.Number](s *suite, shape extent, next func(row, col int) T) *specimen[T] {
	return (&specimen[T]{extent: shape, stride: 1}).place(s, next)
}

// newVector is newSpecimen for a buffer.
func newVector[T ops.Number](s *suite, n int, next func(row, col int) T) *specimen[T] {
	return (&specimen[T]{extent: extent{1, n}, buffer: true}).place(s, next)
}

func (a *specimen[T]) place(s *suite, next func(row, col int) T) *specimen[T] {
	const margin = 9
	a.transposed, a.offset = a.transposed && !a.buffer, s.random.IntN(margin)
	height, width := a.rows, a.cols
	if a.transposed {
		height, width = width, height
	}
	a.stride += width
	a.memory = slices.Repeat([]T{encode[T](int64(101))}, a.offset+height*a.stride+margin)
	for row := 0; next != nil && row < a.rows; row++ {
		for col := range a.cols {
			a.memory[a.index(row, col)] = next(row, col)
		}
	}
	a.data = upload(s, a.memory...)
	return a
}

func (a *specimen[T]) index(row, col int) int {
	if a.transposed {
		row, col = col, row
	}
	return a.offset + row*a.stride + col
}

// at repeats a single row or column.
func (a *specimen[T]) at(row, col int) T {
	return a.memory[a.index(min(row, a.rows-1), min(col, a.cols-1))]
}

func (a *specimen[T]) float(row, col int) float64 { return decode[float64](a.at(row, col)) }

func (a *specimen[T]) vector() accel.Buffer[T] { return a.data.Slice(a.offset, a.offset+a.cols) }

func (a *specimen[T]) array() ops.Array[T] {
	data := a.data.Slice(a.offset, a.data.Len())
	switch {
	case a.buffer:
		return a.vector()
	case a.transposed:
		return blas.StridedMat(a.cols, a.rows, a.stride, data).T()
	}
	return blas.StridedMat(a.rows, a.cols, a.stride, data)
}

// output returns a place for the results of x, which is sometimes x itself.
func output[T ops.Number](s *suite, x *specimen[T]) *specimen[T] {
	if s.random.IntN(4) == 0 {
		return x
	}
	return newSpecimen[T](s, x.extent, nil)
}

// expect checks each element, row by row, and that nothing around them has changed. judge returns
// what it wanted, and whether got will do.
func (a *specimen[T]) expect(s *suite, what string, judge func(row, col int, got T) (want T, ok bool)) {
	s.Helper()
	after := download(s, a.data)
	for row := range a.rows {
		for col := range a.cols {
			i := a.index(row, col)
			if want, ok := judge(row, col, after[i]); !ok {
				s.Fatalf("%s: (%d, %d) of %v is %v, not %v", what, row, col, a, after[i], want)
			}
			after[i] = a.memory[i]
		}
	}
	for i, v := range after {
		if v != a.memory[i] && !identical(v, a.memory[i]) {
			s.Fatalf("%s: element %d, outside %v, was overwritten", what, i, a)
		}
	}
}

func (a *specimen[T]) equals(s *suite, what string, wanted func(row, col int) T) {
	s.Helper()
	a.expect(s, what, func(row, col int, got T) (T, bool) {
		want := wanted(row, col)
		return want, identical(got, want)
	})
}

// approximates takes each wanted value, and the size of the terms that it is made of.
func (a *specimen[T]) approximates(s *suite, what string, units float64, wanted func(row, col int) (want, scale float64)) {
	s.Helper()
	a.expect(s, what, func(row, col int, got T) (T, bool) {
		want, scale := wanted(row, col)
		return encode[T](want), within(got, want, units, scale)
	})
}

// ordinary returns a source of moderate floats about a mean, or of any integers.
func ordinary[T ops.Number](s *suite, mean, deviation float64) func(row, col int) T {
	if formatOf[T]().bits == 0 {
		return func(_, _ int) T { return encode[T](int64(s.random.Uint64()) >> s.random.IntN(64)) }
	}
	return func(_, _ int) T { return encode[T](mean + deviation*s.random.NormFloat64()) }
}

// extremes returns the values at the edges of T. Subnormal float32s are left out, as a device may flush them.
func extremes[T ops.Number]() (values []T) {
	f := formatOf[T]()
	if f.bits == 0 {
		top := int64(1) << (8*element.TypeOf[T]().Size() - 1)
		for _, v := range []int64{0, 1, -1, top, top - 1} {
			values = append(values, encode[T](v))
		}
		return values
	}
	for _, v := range []float64{0, 1, math.Inf(1), math.NaN(), math.Ldexp(2-math.Ldexp(2, -f.bits), f.greatest), math.Ldexp(1, f.least/2)} {
		values = append(values, encode[T](v), encode[T](-v))
	}
	return values
}

// seasoned replaces about one value in so many with one of the given.
func seasoned[T ops.Number](s *suite, plain func(row, col int) T, oneIn int, special ...T) func(row, col int) T {
	return func(row, col int) T {
		if s.random.IntN(oneIn) == 0 {
			return special[s.random.IntN(len(special))]
		}
		return plain(row, col)
	}
}

func awkward[T ops.Number](s *suite) func(row, col int) T {
	return seasoned(s, ordinary[T](s, 0, 3), 4, extremes[T]()...)
}
