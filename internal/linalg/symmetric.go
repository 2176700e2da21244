package linalg

import (
	"math/cmplx"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// Triangle is half of a square matrix.
type Triangle struct {
	matrix.Layout
	Part matrix.Part
	Unit bool // the diagonal is taken for ones
}

// T returns the transpose.
func (t Triangle) T() Triangle {
	t.Layout, t.Part = t.Layout.T(), t.Part.Transposed()
	return t
}

// diagonal returns a block on the diagonal.
func (j Job) diagonal(t Triangle, s span) Triangle {
	t.Layout = j.block(t.Layout, s, s)
	return t
}

// quarter cuts a triangle into two on the diagonal, and the block at (rows, cols) beside them.
func quarter(t Triangle, unit int) (rows, cols span) {
	first, second := halves(t.Rows, unit)
	if t.Part == matrix.Upper {
		return first, second
	}
	return second, first
}

// squareSide bounds the blocks on the diagonal that are worked on as whole squares. They stay in a
// processor's cache, and fill a GPU.
func (j Job) squareSide() int {
	if j.onProcessor() {
		return 192
	}
	return 2048
}

// Symm computes c = alpha·a·b + beta·c, where a stands for a symmetric or Hermitian matrix.
func (j Job) Symm(hermitian bool, alpha complex128, a Triangle, b matrix.Layout, beta complex128, c matrix.Layout) error {
	if alpha == 0 || isEmpty(c) {
		return j.scale(beta, c, matrix.Whole, false)
	}
	m, n := c.Dims()
	if j.inOnePass(a, b, c) {
		s := symmetricMatrix
		if hermitian {
			s = hermitianMatrix
		}
		return j.halfTimesVector(s, alpha, a, b, beta, c)
	}
	side := min(m, j.squareSide())
	return j.withScratch(side*side, j.workspaceFor(m, n, m), func(j Job, square engine.View) error {
		return symm{j, hermitian && j.Type.IsComplex(), alpha, square}.run(a, b, beta, c)
	})
}

type symm struct {
	Job
	hermitian bool
	alpha     complex128
	square    engine.View
}

func (s symm) run(a Triangle, b matrix.Layout, beta complex128, c matrix.Layout) error {
	if a.Rows <= s.squareSide() {
		whole, _ := s.dense(s.square, a.Rows, a.Rows)
		if err := s.blend(matrix.Blend{Part: a.Part.Transposed(), Alpha: 1}, mirror(a.Layout, s.hermitian), whole); err != nil {
			return err
		}
		if err := s.blend(matrix.Blend{Part: a.Part, RealDiagonal: s.hermitian, Alpha: 1}, a.Layout, whole); err != nil {
			return err
		}
		return s.Gemm(s.alpha, whole, b, beta, c)
	}
	rows, cols := quarter(a, s.squareSide())
	for _, half := range []span{rows, cols} {
		if err := s.run(s.diagonal(a, half), s.rowsOf(b, half), beta, s.rowsOf(c, half)); err != nil {
			return err
		}
	}
	beside := s.block(a.Layout, rows, cols)
	if err := s.Gemm(s.alpha, beside, s.rowsOf(b, cols), 1, s.rowsOf(c, rows)); err != nil {
		return err
	}
	return s.Gemm(s.alpha, mirror(beside, s.hermitian), s.rowsOf(b, rows), 1, s.rowsOf(c, cols))
}

// RankUpdate is c = Alpha·a·bᵀ + beta·c on a triangle. If Twice is set, the product's mirror image
// is added too, and if Hermitian is, transposes are conjugated.
type RankUpdate struct {
	Hermitian, Twice bool
	Alpha, Beta      complex128
}

// Update applies u to c.
func (j Job) Update(u RankUpdate, a, b matrix.Layout, c Triangle) error {
	u.Hermitian = u.Hermitian && j.Type.IsComplex()
	n, k := a.Dims()
	if u.Alpha == 0 || isEmpty(a) {
		return j.scale(u.Beta, c.Layout, c.Part, u.Hermitian)
	}
	side := j.squareSide()
	if !u.Twice && !j.onProcessor() { // half of each square's product is then wasted
		side /= 2
	}
	side = min(n, side)
	return j.withScratch(side*side, j.workspaceFor(n, n, k), func(j Job, square engine.View) error {
		return updater{j, u, square, side}.run(a, b, c)
	})
}

type updater struct {
	Job
	RankUpdate
	square engine.View
	side   int // of the square
}

func (u updater) run(a, b matrix.Layout, c Triangle) error {
	if c.Rows <= u.side {
		return u.throughSquare(a, b, c)
	}
	rows, cols := quarter(c, u.side)
	for _, half := range []span{rows, cols} {
		if err := u.run(u.rowsOf(a, half), u.rowsOf(b, half), u.diagonal(c, half)); err != nil {
			return err
		}
	}
	beside := u.block(c.Layout, rows, cols)
	if err := u.Gemm(u.Alpha, u.rowsOf(a, rows), mirror(u.rowsOf(b, cols), u.Hermitian), u.Beta, beside); err != nil || !u.Twice {
		return err
	}
	alpha := u.Alpha
	if u.Hermitian {
		alpha = cmplx.Conj(alpha)
	}
	return u.Gemm(alpha, u.rowsOf(b, rows), mirror(u.rowsOf(a, cols), u.Hermitian), 1, beside)
}

func (u updater) throughSquare(a, b matrix.Layout, c Triangle) error {
	product, _ := u.dense(u.square, c.Rows, c.Rows)
	if err := u.Gemm(u.Alpha, a, mirror(b, u.Hermitian), 0, product); err != nil {
		return err
	}
	add := matrix.Blend{Part: c.Part, RealDiagonal: u.Hermitian, Alpha: 1, Beta: u.Beta}
	if err := u.blend(add, product, c.Layout); err != nil || !u.Twice {
		return err
	}
	add.Beta = 1
	return u.blend(add, mirror(product, u.Hermitian), c.Layout)
}
