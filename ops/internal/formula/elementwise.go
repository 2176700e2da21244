package formula

import (
	"math"

	"github.com/accel/accel/kernel"
)

// Operator is arithmetic on two elements.
type Operator int32

// The operators, and their number.
const (
	Add Operator = iota
	Sub
	Mul
	Div // of floats only
	Minimum
	Maximum
	Greater
	First
	Operators
)

// Combine sets each element of dst from the same elements of a and b.
func Combine[A Wide](op Operator, dst, a, b []A) {
	a, b = a[:len(dst)], b[:len(dst)]
	each := func(f func(a, b A) A) {
		for i := range dst {
			dst[i] = f(a[i], b[i])
		}
	}
	switch {
	case op == Add:
		each(func(a, b A) A { return a + b })
	case op == Sub:
		each(func(a, b A) A { return a - b })
	case op == Mul:
		each(func(a, b A) A { return a * b })
	case op == Div && !isInteger[A]():
		each(func(a, b A) A { return a / b })
	case op == Minimum:
		each(func(a, b A) A { return min(a, b) })
	case op == Maximum:
		each(func(a, b A) A { return max(a, b) })
	case op == Greater:
		each(func(a, b A) A { return Choose[A](a > b, 1, 0) })
	default:
		each(func(a, _ A) A { return a })
	}
}

// Choose returns yes or no.
func Choose[V any](condition bool, yes, no V) V {
	if condition {
		return yes
	}
	return no
}

// Function is a function of one element.
type Function int32

// The functions, which package ops documents, and their number.
const (
	ReLU Function = iota
	LeakyReLU
	Abs
	Sigmoid
	SiLU
	GELUTanh
	Softplus
	Tanh
	GELU
	Exp
	Log
	Sqrt
	Functions
)

// The constants of the functions.
const (
	Leak = 0.01
	// GELUTanh is x·Sigmoid(GELULinear·x + GELUCubic·x³).
	GELULinear = 2 * math.Sqrt2 / math.SqrtPi
	GELUCubic  = 0.044715 * GELULinear
	// Saturated is an x whose exp(−x) is 0. Held within it, x never makes a NaN of ∞·0.
	Saturated = 1000
)

// Evaluate replaces each x with f(x), or with its derivative.
func Evaluate[A Real](f Function, derivative bool, x []A) {
	if f > Abs {
		for i := range x {
			x[i] = curve(f, derivative, x[i])
		}
		return
	}
	slope := Choose(f == ReLU, 0, Choose[A](f == Abs, -1, Leak))
	for i := range x {
		x[i] = bend(slope, derivative, x[i])
	}
}

// curve evaluates the smooth functions. They share their calls of exp, which a kernel inlines.
func curve[A Real](f Function, derivative bool, x A) A {
	switch {
	case f == Log && derivative:
		return 1 / x
	case f == Log:
		return kernel.Log(x)
	case f == Sqrt:
		root := kernel.Sqrt(x)
		if derivative {
			return 0.5 / root
		}
		return root
	case f == Tanh && !derivative:
		return kernel.Tanh(x)
	}
	held := min(max(x, -Saturated), Saturated)
	z, dz := held, A(1)
	switch f {
	case GELUTanh:
		z, dz = held*(GELULinear+GELUCubic*held*held), GELULinear+3*GELUCubic*held*held
	case Tanh:
		z = 2 * held
	case GELU:
		z = 0.5 * held * held
	}
	e := kernel.Exp(Choose(f == Exp, x, -kernel.Abs(z)))
	var gate, gateSlope A
	switch {
	case f == Exp:
		return e
	case f == Softplus && !derivative:
		return max(x, 0) + kernel.Log1p(e)
	case f == GELU:
		gate, gateSlope = normalBelow(held, e), e*(1/(math.Sqrt2*math.SqrtPi))
	default:
		share := 1 / (1 + e)
		gate, gateSlope = Choose(z < 0, e*share, share), e*share*share*dz
	}
	switch f {
	case Sigmoid:
		return Choose(derivative, gateSlope, gate)
	case Softplus:
		return gate
	case Tanh:
		return 4 * gateSlope
	}
	return Choose(derivative, gate+held*gateSlope, max(x, -Saturated)*gate)
}

// normalBelow is the normal distribution at x, given exp(−x²/2). A float32's tail is that times t·P(t), for
// t = 1/(1 + 0.3·|x|), which takes half the instructions of Erfc. P interpolates it for |x| up to 15.
func normalBelow[A Real](x, e A) A {
	switch any(x).(type) { //nolint:gocritic // accel gen decides type switches
	case float64:
		return 0.5 * kernel.Erfc(x*(-1/math.Sqrt2))
	}
	t := 1 + 0.3*kernel.Abs(x)
	t, p := kernel.Rsqrt(t*t), A(-0.0209846694)
	for _, c := range [...]A{0.114402112, -0.232835483, 0.197921644, -0.0844812823, 0.0988308412, 0.0774857707, 0.110423197, 0.119550118, 0.11968775} {
		p = p*t + c
	}
	return Choose(x < 0, e*t*p, 1-e*t*p)
}

// bend evaluates the function that is x above 0, and slope·x below.
func bend[A Real](slope A, derivative bool, x A) A {
	switch {
	case x > 0:
		return Choose(derivative, 1, x)
	case x < 0:
		return Choose(derivative || slope == 0, slope, slope*x)
	case x == 0:
		return Choose(derivative, max(slope, 0), 0)
	}
	return x
}
