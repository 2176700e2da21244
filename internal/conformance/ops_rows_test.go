package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/accel/accel"
	"github.com/accel/accel/ops"
)

func sumOver(n int, term func(i int) float64) float64 {
	var sum runningSum[float64]
	for i := range n {
		sum.add(term(i))
	}
	return sum.high + sum.low
}

// logits are far from zero, often masked, and sometimes spoil their row.
func logits[T ops.Float](s *suite, shape extent) *specimen[T] {
	masked := seasoned(s, ordinary[T](s, 200*s.random.NormFloat64(), 3), 1+s.random.IntN(6), encode[T](math.Inf(-1)), encode[T](0.0))
	return newSpecimen(s, shape, seasoned(s, masked, 8*shape.cols, encode[T](math.Inf(1)), encode[T](math.NaN())))
}

// logSoftmax returns the function of a position, and the size of the terms that it is made of.
func logSoftmax[T ops.Float](x *specimen[T]) func(row, col int) (want, scale float64) {
	lines := linesOf[float64](x, ops.EachRow)
	tops, logSums := make([]float64, x.rows), make([]float64, x.rows)
	for row, line := range lines {
		tops[row] = slices.Max(line)
		logSums[row] = math.Log(sumOver(x.cols, func(i int) float64 { return math.Exp(line[i] - tops[row]) }))
	}
	return func(row, col int) (want, scale float64) {
		want = lines[row][col] - tops[row] - logSums[row]
		return want, 1 + min(-want, 1e4)
	}
}

const rowUnits = 16

func testOpsSoftmax[T ops.Float](s *suite) {
	for range 5 {
		for _, shape := range extents[T](s) {
			checkSoftmaxes(s, logits[T](s, shape))
		}
	}
	for _, shape := range longRows[T](s) {
		checkSoftmaxes(s, byRows(s, shape, ordinary[T](s, 0, 3)))
	}
}

func checkSoftmaxes[T ops.Float](s *suite, x *specimen[T]) {
	wanted, dst := logSoftmax(x), newSpecimen[T](s, x.extent, nil)
	s.supported(ops.LogSoftmax(s.h, dst.array(), x.array()))
	dst.approximates(s, fmt.Sprint("LogSoftmax of ", x), rowUnits, wanted)
	dst = output(s, x)
	s.ok(ops.Softmax(s.h, dst.array(), x.array()))
	dst.approximates(s, fmt.Sprint("Softmax of ", x), rowUnits, func(row, col int) (float64, float64) {
		want, scale := wanted(row, col)
		return math.Exp(want), math.Exp(want) * scale
	})
}

func testOpsCrossEntropy[T ops.Float](s *suite) {
	for variant := range 4 {
		for _, shape := range extents[T](s) {
			x, labels := logits[T](s, shape), newVector(s, shape.rows, func(_, _ int) int64 { return int64(s.random.IntN(shape.cols)) })
			wanted, losses, gradient := logSoftmax(x), newVector[T](s, shape.rows, nil), output(s, x)
			if variant == 0 {
				s.supported(ops.CrossEntropy(s.h, losses.vector(), nil, x.array(), labels.vector()))
				s.ok(ops.CrossEntropy(s.h, accel.Buffer[T]{}, gradient.array(), x.array(), labels.vector()))
			} else {
				s.ok(ops.CrossEntropy(s.h, losses.vector(), gradient.array(), x.array(), labels.vector()))
			}
			losses.approximates(s, fmt.Sprint("the losses of ", x), rowUnits, func(_, row int) (float64, float64) {
				want, scale := wanted(row, int(labels.at(0, row)))
				return -want, scale
			})
			gradient.approximates(s, fmt.Sprint("the gradient of ", x), rowUnits, func(row, col int) (float64, float64) {
				want, scale := wanted(row, col)
				if int64(col) == labels.at(0, row) {
					return math.Exp(want) - 1, 1
				}
				return math.Exp(want), math.Exp(want) * scale
			})
		}
	}
}

// normed is a matrix and the parameters of its normalization.
type normed[T ops.Float] struct {
	ops.Norm[T]
	x, gain, bias *specimen[T]
	centred       bool
	means, scales []float64
}

func newNormed[T ops.Float](s *suite, x *specimen[T], centred bool) *normed[T] {
	n := &normed[T]{x: x, centred: centred, means: make([]float64, x.rows), scales: make([]float64, x.rows)}
	n.gain, n.bias = newVector(s, 1, ordinary[T](s, 1, 0)), newVector(s, 1, ordinary[T](s, 0, 0))
	if s.random.IntN(3) > 0 {
		n.gain = newVector(s, x.cols, ordinary[T](s, 1, 0.5))
		n.Gain = n.gain.vector()
	}
	if s.random.IntN(3) > 0 {
		n.bias = newVector(s, x.cols, ordinary[T](s, 0, 1))
		n.Bias = n.bias.vector()
	}
	epsilon := 1e-5
	if s.random.IntN(2) == 0 {
		epsilon, n.Epsilon = 0.25, 0.25
	}
	for row, line := range linesOf[float64](n.x, ops.EachRow) {
		if centred {
			n.means[row] = sumOver(len(line), func(i int) float64 { return line[i] }) / float64(len(line))
		}
		squares := sumOver(len(line), func(i int) float64 { return (line[i] - n.means[row]) * (line[i] - n.means[row]) })
		n.scales[row] = 1 / math.Sqrt(squares/float64(len(line))+epsilon)
	}
	return n
}

// z returns a normalized element, and the size of the terms that it is made of.
func (n *normed[T]) z(row, col int) (z, scale float64) {
	z = (n.x.float(row, col) - n.means[row]) * n.scales[row]
	return z, (1 + math.Abs(z)) * (1 + math.Abs(n.means[row])*n.scales[row])
}

func testOpsNorms[T ops.Float](s *suite) {
	for variant := range 8 {
		for _, shape := range extents[T](s) {
			// A mean far beyond the deviation defeats a variance that is taken from the squares.
			values := seasoned(s, ordinary[T](s, float64(variant/2*100), 2), 8*shape.cols, encode[T](math.NaN()), encode[T](math.Inf(1)))
			checkNorm(s, newNormed(s, newSpecimen(s, shape, values), variant%2 == 0))
		}
	}
	for _, shape := range longRows[T](s) {
		checkNorm(s, newNormed(s, byRows(s, shape, ordinary[T](s, 100, 2)), true))
	}
}

func checkNorm[T ops.Float](s *suite, n *normed[T]) {
	dst, norm := output(s, n.x), ops.RMSNorm[T]
	if n.centred {
		norm = ops.LayerNorm[T]
	}
	s.supported(norm(s.h, dst.array(), n.x.array(), n.Norm))
	dst.approximates(s, fmt.Sprintf("a norm of %v, centred %t", n.x, n.centred), rowUnits, func(row, col int) (float64, float64) {
		z, scale := n.z(row, col)
		return z*n.gain.float(0, col) + n.bias.float(0, col), scale*math.Abs(n.gain.float(0, col)) + math.Abs(n.bias.float(0, col))
	})
}

func testOpsRowGradients[T ops.Float](s *suite) {
	for _, shape := range extents[T](s) {
		y, dy := newSpecimen(s, shape, ordinary[T](s, 1/float64(shape.cols), 0.2/float64(shape.cols))), newSpecimen(s, shape, ordinary[T](s, 1, 1))
		dx, expected := output(s, dy), 0.0
		s.supported(ops.SoftmaxGradient(s.h, dx.array(), y.array(), dy.array()))
		dx.approximates(s, fmt.Sprint("SoftmaxGradient of ", y), rowUnits, func(row, col int) (float64, float64) {
			if col == 0 {
				expected = sumOver(shape.cols, func(i int) float64 { return y.float(row, i) * dy.float(row, i) })
			}
			return y.float(row, col) * (dy.float(row, col) - expected), 8 * math.Abs(y.float(row, col))
		})
	}
	for _, centred := range []bool{true, false} {
		for _, shape := range extents[T](s) {
			checkNormGradient(s, newNormed(s, newSpecimen(s, shape, ordinary[T](s, 1, 2)), centred))
		}
	}
	for _, shape := range longRows[T](s) {
		checkNormGradient(s, newNormed(s, byRows(s, shape, ordinary[T](s, 1, 2)), true))
	}
	checkGradientOfHugeTerms[T](s)
	// These have so many rows that a kernel's team takes several in turn.
	if _, single := any(*new(T)).(float32); single && s.compilesGoKernels() || s.thoroughOps() {
		checkNormGradient(s, newNormed(s, newSpecimen(s, extent{1<<19 + 5, 2}, ordinary[T](s, 1, 2)), true))
	}
	if _, single := any(*new(T)).(float32); single && s.thoroughOps() {
		checkNormGradient(s, newNormed(s, byRows(s, extent{8200, 530}, ordinary[T](s, 1, 2)), false))
	}
}

// checkGradientOfHugeTerms has a dy whose own sum overflows, which no formula but LayerNorm's takes.
func checkGradientOfHugeTerms[T ops.Float](s *suite) {
	shape, huge := extent{3, 64}, math.Ldexp(1, formatOf[T]().greatest)
	y, dy := newSpecimen(s, shape, ordinary[T](s, 1.0/128, 0)), newSpecimen(s, shape, ordinary[T](s, huge, 0))
	dx := newSpecimen[T](s, shape, nil)
	s.ok(ops.SoftmaxGradient(s.h, dx.array(), y.array(), dy.array()))
	dx.equals(s, "SoftmaxGradient of huge terms", func(_, _ int) T { return encode[T](huge / 256) })
}

func checkNormGradient[T ops.Float](s *suite, n *normed[T]) {
	shape, centred, gradient := n.x.extent, n.centred, ops.RMSNormGradient[T]
	if centred {
		gradient = ops.LayerNormGradient[T]
	}
	dy, dgain, dbias := newSpecimen(s, shape, ordinary[T](s, 0, 1)), newVector[T](s, shape.cols, nil), newVector[T](s, shape.cols, nil)
	dx := output(s, []*specimen[T]{n.x, dy}[s.random.IntN(2)])
	s.ok(gradient(s.h, dx.array(), dgain.vector(), dbias.vector(), n.x.array(), dy.array(), n.Norm))
	what := fmt.Sprintf("a gradient of %v, centred %t", n.x, centred)
	dbias.approximates(s, what, rowUnits, func(_, col int) (float64, float64) {
		return sumOver(shape.rows, func(row int) float64 { return dy.float(row, col) }), 2 * float64(shape.rows)
	})
	dgain.approximates(s, what, rowUnits, func(_, col int) (want, scale float64) {
		want = sumOver(shape.rows, func(row int) float64 {
			z, size := n.z(row, col)
			scale += size * math.Abs(dy.float(row, col))
			return z * dy.float(row, col)
		})
		return want, scale
	})
	var meanG, meanGZ float64
	dx.approximates(s, what, rowUnits, func(row, col int) (float64, float64) {
		g := func(i int) float64 { return dy.float(row, i) * n.gain.float(0, i) }
		if col == 0 {
			if centred {
				meanG = sumOver(shape.cols, g) / float64(shape.cols)
			}
			meanGZ = sumOver(shape.cols, func(i int) float64 { z, _ := n.z(row, i); return g(i) * z }) / float64(shape.cols)
		}
		z, size := n.z(row, col)
		return n.scales[row] * (g(col) - meanG - z*meanGZ), 8 * size * n.scales[row]
	})
}
