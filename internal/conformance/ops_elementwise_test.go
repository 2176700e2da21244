package conformance

import (
	"fmt"
	"math"
	"math/big"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/internal/element"
	"github.com/accel/accel/ops"
)

func testOpsFill[T ops.Number, R exactly](s *suite) {
	for _, value := range append(extremes[T]()[:4], encode[T](R(-77))) {
		for _, shape := range extents[T](s) {
			dst := newSpecimen[T](s, shape, nil)
			s.supported(ops.Fill(s.h, dst.array(), value))
			dst.equals(s, "Fill", func(_, _ int) T { return value })
		}
	}
}

// repeatable returns the shape, or one row, column or element of it.
func (s *suite) repeatable(shape extent) extent {
	return []extent{shape, shape, {1, shape.cols}, {shape.rows, 1}, {1, 1}}[s.random.IntN(5)]
}

func testOpsConvert[In ops.Number, R exactly](s *suite) {
	checkConvert[float16.Float16, In, R](s)
	checkTransposition[In](s)
	if s.everyInstance() {
		checkConvert[bfloat16.BFloat16, In, R](s)
		checkConvert[float32, In, R](s)
		checkConvert[float64, In, R](s)
		checkConvert[int8, In, R](s)
		checkConvert[uint8, In, R](s)
		checkConvert[int32, In, R](s)
		checkConvert[int64, In, R](s)
	}
}

// checkTransposition is large enough for a kernel to go by tiles, and has partial ones on both sides.
func checkTransposition[T ops.Number](s *suite) {
	shape := extent{64 + 1 + s.random.IntN(63), 128 + 1 + s.random.IntN(63)}
	x, dst := (&specimen[T]{extent: shape, transposed: true, stride: 3}).place(s, ordinary[T](s, 0, 30)), (&specimen[T]{extent: shape, stride: 1}).place(s, nil)
	s.ok(ops.Convert(s.h, dst.array(), x.array()))
	dst.equals(s, fmt.Sprint("Convert from ", x), x.at)
}

func checkConvert[Out, In ops.Number, R exactly](s *suite) {
	// Values just beside a tie show a second rounding.
	nearTies := func(_, _ int) In {
		tie := int64(1)<<62 + int64(2*s.random.IntN(8)+1)<<(62-max(formatOf[Out]().bits, 8))
		tie = (tie + int64(s.random.IntN(3)-1)<<(10+s.random.IntN(30))) * int64(1-2*s.random.IntN(2))
		if formatOf[In]().bits == 0 {
			return encode[In](tie >> s.random.IntN(62))
		}
		return encode[In](math.Ldexp(float64(tie), s.random.IntN(96)-90))
	}
	for _, shape := range extents[Out](s) {
		x, dst := newSpecimen(s, s.repeatable(shape), seasoned(s, nearTies, 4, extremes[In]()...)), newSpecimen[Out](s, shape, nil)
		s.supported(ops.Convert(s.h, dst.array(), x.array()))
		dst.equals(s, fmt.Sprint("Convert from ", x), func(row, col int) Out { return converted[Out](decode[R](x.at(row, col))) })
	}
}

// converted is the conversion that ops.Convert documents.
func converted[Out ops.Number, R exactly](v R) Out {
	f, x := formatOf[Out](), float64(v)
	_, fromInteger := any(v).(int64)
	switch {
	case f.bits == 0 && fromInteger, f.bits > 0 && (math.IsNaN(x) || math.IsInf(x, 0) || x == 0):
		return encode[Out](v)
	case f.bits == 0:
		lo, hi := int64(-1)<<(8*element.TypeOf[Out]().Size()-1), int64(math.MaxInt64)>>(64-8*element.TypeOf[Out]().Size())
		if decode[int64](encode[Out](int64(-1))) > 0 {
			lo, hi = 0, 2*hi+1
		}
		if math.IsNaN(x) {
			x = 0
		}
		whole, _ := big.NewFloat(x).Int64()
		return encode[Out](min(max(whole, lo), hi))
	case math.Abs(x) < math.Ldexp(1, f.least):
		return encode[Out](math.Ldexp(math.RoundToEven(math.Ldexp(x, f.bits-1-f.least)), f.least+1-f.bits))
	}
	rounded := new(big.Float).SetPrec(uint(f.bits))
	if rounded.SetFloat64(x); fromInteger {
		rounded.SetInt64(int64(v))
	}
	x, _ = rounded.Float64()
	return encode[Out](x)
}

// eachArithmetic runs an operation on operands of every kind, and has check judge the results.
func eachArithmetic[T ops.Number](s *suite, run func(h *accel.Handle, dst, a, b ops.Array[T]) error, check func(dst, a, b *specimen[T])) {
	for _, shape := range extents[T](s) {
		var specimens [2]*specimen[T]
		var arrays [2]ops.Array[T]
		dst := newSpecimen[T](s, shape, nil)
		for i := range specimens {
			x := newSpecimen(s, s.repeatable(shape), awkward[T](s))
			if specimens[i], arrays[i] = x, x.array(); x.extent == (extent{1, 1}) && s.random.IntN(3) > 0 {
				arrays[i] = ops.Scalar(x.at(0, 0))
			} else if x.extent == shape {
				dst = output(s, x)
			}
		}
		s.supported(run(s.h, dst.array(), arrays[0], arrays[1]))
		check(dst, specimens[0], specimens[1])
	}
}

func testOpsArithmetic[T ops.Number, R exactly](s *suite) {
	for _, op := range []struct {
		name string
		run  func(h *accel.Handle, dst, a, b ops.Array[T]) error
		want func(a, b R) R
	}{
		{"Add", ops.Add[T], func(a, b R) R { return a + b }},
		{"Sub", ops.Sub[T], func(a, b R) R { return a - b }},
		{"Mul", ops.Mul[T], func(a, b R) R { return a * b }},
		{"Minimum", ops.Minimum[T], func(a, b R) R { return min(a, b) }},
		{"Maximum", ops.Maximum[T], func(a, b R) R { return max(a, b) }},
		{"Greater", ops.Greater[T], func(a, b R) R {
			if a > b {
				return 1
			}
			return 0
		}},
	} {
		eachArithmetic(s, op.run, func(dst, a, b *specimen[T]) {
			dst.equals(s, fmt.Sprintf("%s of %v and %v", op.name, a, b), func(row, col int) T {
				return encode[T](op.want(decode[R](a.at(row, col)), decode[R](b.at(row, col))))
			})
		})
	}
}

func testOpsDiv[T ops.Float](s *suite) {
	for range 3 {
		eachArithmetic(s, ops.Div[T], func(dst, a, b *specimen[T]) {
			dst.approximates(s, fmt.Sprintf("Div of %v and %v", a, b), 2.5, func(row, col int) (want, scale float64) {
				want = a.float(row, col) / b.float(row, col)
				return want, math.Abs(want)
			})
		})
	}
}

type definition struct {
	ops.Function
	name         string
	value, slope func(x float64) float64
	// exponent, if not nil, is what is exponentiated on the way, and magnifies errors.
	exponent func(x float64) float64
}

func definitions() []definition {
	sigmoid := func(x float64) float64 { return math.Exp(min(x, 0)) / (1 + math.Exp(-math.Abs(x))) }
	bell := func(x float64) float64 { return sigmoid(x) * sigmoid(-x) }
	times := func(x, gate float64) float64 { // with its limit at an infinity
		if gate == 0 {
			return 0
		}
		return x * gate
	}
	bent := func(below, at float64) func(float64) float64 {
		return func(x float64) float64 {
			switch {
			case x > 0:
				return 1
			case x < 0:
				return below
			}
			return at + x
		}
	}
	phi := func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }
	const c = 2 * math.Sqrt2 / math.SqrtPi
	cubic := func(x float64) float64 { return c * (x + 0.044715*x*x*x) }
	return []definition{
		{ops.ReLU, "ReLU", func(x float64) float64 { return max(x, 0) }, bent(0, 0), nil},
		{ops.LeakyReLU, "LeakyReLU", func(x float64) float64 { return max(x, 0.01*x) }, bent(0.01, 0.01), nil},
		{ops.Abs, "Abs", math.Abs, bent(-1, 0), nil},
		{ops.Sigmoid, "Sigmoid", sigmoid, bell, nil},
		{ops.Tanh, "Tanh", math.Tanh, func(x float64) float64 { return 4 * bell(2*x) }, nil},
		{ops.Softplus, "Softplus", func(x float64) float64 { return max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) }, sigmoid, nil},
		{ops.Exp, "Exp", math.Exp, math.Exp, nil},
		{ops.Log, "Log", math.Log, func(x float64) float64 { return 1 / x }, nil},
		{ops.Sqrt, "Sqrt", math.Sqrt, func(x float64) float64 { return 0.5 / math.Sqrt(x) }, nil},
		{
			ops.SiLU, "SiLU", func(x float64) float64 { return times(x, sigmoid(x)) },
			func(x float64) float64 { return sigmoid(x) + times(x, bell(x)) }, func(float64) float64 { return 0 },
		},
		{
			ops.GELU, "GELU", func(x float64) float64 { return times(x, phi(x)) },
			func(x float64) float64 { return phi(x) + times(x, math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi)) }, func(x float64) float64 { return x * x / 2 },
		},
		{
			ops.GELUTanh, "GELUTanh", func(x float64) float64 { return times(x, sigmoid(cubic(x))) },
			func(x float64) float64 { return sigmoid(cubic(x)) + times(c*x*(1+3*0.044715*x*x), bell(cubic(x))) }, cubic,
		},
	}
}

func testOpsFunctions[T ops.Float](s *suite) {
	spread := func(_, _ int) T { return encode[T](math.Ldexp(s.random.NormFloat64(), 4-s.random.IntN(12))) }
	for _, f := range definitions() {
		for _, shape := range extents[T](s) {
			x, dy := newSpecimen(s, shape, seasoned(s, spread, 8, extremes[T]()...)), newSpecimen(s, shape, ordinary[T](s, 0, 1))
			dx := output(s, dy)
			s.supported(ops.Gradient(s.h, dx.array(), f.Function, x.array(), dy.array()))
			dx.approximates(s, "the gradient of "+f.name, 8, func(row, col int) (want, scale float64) {
				want = f.slope(x.float(row, col)) * dy.float(row, col)
				if f.exponent != nil { // a sum of two terms, which can cancel
					return want, math.Abs(dy.float(row, col))
				}
				return want, math.Abs(want)
			})
			dst := output(s, x)
			s.ok(ops.Apply(s.h, dst.array(), f.Function, x.array()))
			dst.approximates(s, f.name, 8, func(row, col int) (want, scale float64) {
				if want = f.value(x.float(row, col)); f.exponent != nil {
					return want, math.Abs(want) * (1 + min(math.Abs(f.exponent(x.float(row, col))), 1000))
				}
				return want, math.Abs(want)
			})
		}
	}
}

func testOpsGather[T ops.Number](s *suite) {
	for variant := range 4 {
		for _, shape := range extents[T](s) {
			rows := 1 + s.random.IntN(50)
			indices := newVector(s, shape.rows, func(_, _ int) int64 { return int64(s.random.IntN(rows)) })
			if variant == 0 {
				x, dst := newVector(s, rows, awkward[T](s)), newVector[T](s, shape.rows, nil)
				s.supported(ops.Gather(s.h, dst.vector(), x.vector(), indices.vector()))
				dst.equals(s, "Gather of elements", func(_, i int) T { return x.at(0, int(indices.at(0, i))) })
				continue
			}
			shape.cols = min(shape.cols, 5000) | 1 // odd, so that elements are moved one by one
			x, dst := newSpecimen(s, extent{rows, shape.cols}, awkward[T](s)), newSpecimen[T](s, shape, nil)
			x.buffer = false
			s.supported(ops.Gather(s.h, dst.array(), x.array(), indices.vector()))
			dst.equals(s, fmt.Sprint("Gather from ", x), func(row, col int) T { return x.at(int(indices.at(0, row)), col) })
		}
	}
	if s.everyInstance() { // aligned rows are moved in wider words
		for _, cols := range []int{2, 4, 24} {
			values := make([]T, 3*cols)
			for i := range values {
				values[i] = encode[T](int64(i))
			}
			dst := alloc[T](s, s.h, 3*cols)
			s.ok(ops.Gather(s.h, blas.Mat(3, cols, dst), blas.Mat(3, cols, upload(s, values...)), upload[int64](s, 2, 0, 1)))
			assert.Equal(s, append(values[2*cols:], values[:2*cols]...), download(s, dst))
		}
	}
}
