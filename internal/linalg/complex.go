package linalg

import (
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// A complex matrix whose rows adjoin is a real one with twice the columns. If each row of B is
// followed by i times itself, the real product of the two is the complex product, and takes no more
// arithmetic. This is the "1m" method of Van Zee and Smith.

// maxWorkspace is in bytes. A product that needs more is cut into pieces.
const maxWorkspace = 64 << 20

// workspaceFor returns the bytes that serve any complex product with sides of at most m, n and k.
func (j Job) workspaceFor(m, n, k int) int {
	if !j.Type.IsComplex() {
		return 0
	}
	elements := float64(k) * 2 * float64(m+n)
	if min(m, n) == 1 {
		elements = 2 * float64(m+n+k)
	}
	return int(min(elements*float64(j.Type.Size()), maxWorkspace))
}

// withScratch lends f so many elements, and a job that has a workspace of so many bytes.
func (j Job) withScratch(elements, workspace int, f func(j Job, spare engine.View) error) error {
	size := elements * j.Type.Size()
	if size+workspace == 0 {
		return f(j, engine.View{})
	}
	return j.H.WithScratch(size+workspace, func(scratch engine.View) error {
		j.workspace = scratch.Sub(size, workspace)
		return f(j, scratch.Sub(0, size))
	})
}

func (j Job) complexProducts(alpha complex128, a, b Batch, beta complex128, c Batch) error {
	each := func(j Job, _ engine.View) (err error) {
		for i, size := 0, j.Type.Size(); i < c.Count && err == nil; i++ {
			err = j.complexProduct(alpha, a.At(size, i), b.At(size, i), beta, c.At(size, i))
		}
		return err
	}
	if j.workspace.Size() > 0 {
		return each(j, engine.View{})
	}
	m, k := a.First.Dims()
	_, n := b.First.Dims()
	return j.withScratch(0, j.workspaceFor(m, n, k), each)
}

func (j Job) complexProduct(alpha complex128, a, b matrix.Layout, beta complex128, c matrix.Layout) error {
	m, k := a.Dims()
	_, n := b.Dims()
	if alpha == 0 || k == 0 {
		return j.scale(beta, c, matrix.Whole, false)
	}
	if m == 1 && n > 1 || min(m, n) > 1 && c.Transposed { // the side that is expanded is then the vector
		a, b, c, m, n = b.T(), a.T(), c.T(), n, m
	}
	a, c = untransposed(a), untransposed(c)
	needed, longest := 2*float64(k)*float64(n), max(n, k)
	switch {
	case a.Transposed && n == 1:
		needed, longest = 2*float64(m)+float64(k), max(m, k)
	case a.Transposed:
		needed, longest = needed+float64(m)*float64(k), max(m, n, k)
	}
	if needed*float64(j.Type.Size()) > float64(j.workspace.Size()) {
		return j.inHalves(longest, alpha, a, b, beta, c)
	}
	if a.Transposed && n == 1 {
		return j.splitVector(alpha, a, b, beta, c)
	}
	return j.expandB(alpha, a, b, beta, c)
}

// inHalves cuts the product across its side of the given length.
func (j Job) inHalves(side int, alpha complex128, a, b matrix.Layout, beta complex128, c matrix.Layout) error {
	_, k := a.Dims()
	_, n := b.Dims()
	first, second := halves(side, 1)
	for _, half := range []span{first, second} {
		var err error
		switch side {
		case n:
			err = j.complexProduct(alpha, a, j.rowsOf(b.T(), half).T(), beta, j.rowsOf(c.T(), half).T())
		case k:
			err = j.complexProduct(alpha, j.rowsOf(a.T(), half).T(), j.rowsOf(b, half), beta, c)
			beta = 1
		default:
			err = j.complexProduct(alpha, j.rowsOf(a, half), b, beta, j.rowsOf(c, half))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j Job) expandB(alpha complex128, a, b matrix.Layout, beta complex128, c matrix.Layout) error {
	m, k := a.Dims()
	_, n := b.Dims()
	pairs, rest := j.dense(j.workspace, k, 2*n)
	if a.Transposed {
		rows, _ := j.dense(rest, m, k)
		if err := j.CopyMatrix(a, rows); err != nil {
			return err
		}
		a = rows
	}
	turned := timesI(alpha)
	if a.Conjugated {
		turned = -turned
	}
	err := j.blend(matrix.Blend{Alpha: alpha}, b, j.block(pairs, span{0, k}, span{0, n}))
	if err == nil {
		err = j.blend(matrix.Blend{Alpha: turned}, b, j.block(pairs, span{0, k}, span{n, n}))
	}
	if err == nil && imag(beta) != 0 {
		err, beta = j.scale(beta, c, matrix.Whole, false), 1
	}
	if err != nil {
		return err
	}
	expanded, _ := j.dense(j.workspace, 2*k, n)
	return j.RealGemm(j.Type, 1, asReal(a), asReal(expanded), real(beta), asReal(c))
}

// splitVector multiplies a transposed matrix where it lies, by the real parts of x and by the
// imaginary ones, and then adds the two up.
func (j Job) splitVector(alpha complex128, a, x matrix.Layout, beta complex128, y matrix.Layout) error {
	m, k := a.Dims()
	parts, rest := j.dense(j.workspace, k, 1)
	sums, _ := j.dense(rest, 2, m)
	if err := j.CopyMatrix(x, parts); err != nil {
		return err
	}
	if err := j.RealGemm(j.Type, 1, asReal(parts).T(), asReal(a.T()), 0, asReal(sums)); err != nil {
		return err
	}
	sums.Conjugated = a.Conjugated
	if err := j.blend(matrix.Blend{Alpha: alpha, Beta: beta}, j.rowsOf(sums, span{0, 1}), y.T()); err != nil {
		return err
	}
	return j.blend(matrix.Blend{Alpha: timesI(alpha), Beta: 1}, j.rowsOf(sums, span{1, 1}), y.T())
}

func timesI(z complex128) complex128 { return complex(-imag(z), real(z)) }

// untransposed describes a transposed row as the column that it also is.
func untransposed(m matrix.Layout) matrix.Layout {
	if m.Transposed && m.Rows == 1 {
		m.Rows, m.Cols, m.Stride, m.Transposed = m.Cols, 1, 1, false
	}
	return m
}

// asReal returns the real and imaginary parts, side by side, of a matrix that is not transposed.
func asReal(m matrix.Layout) matrix.Layout {
	return matrix.Layout{Data: m.Data, Rows: m.Rows, Cols: 2 * m.Cols, Stride: 2 * m.Operand().Stride}
}
