package conformance

import (
	"math"
	"math/cmplx"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
)

func (t *trial) small() int {
	if t.round%16 == 4 { // beside a large square
		return t.side(1, 2, 9)
	}
	return t.side(1, 2, 3, 7, 16, 17, 33, 40)
}

// square reaches past the blocks that a processor works on whole, and past a GPU's triangles.
func (t *trial) square() int {
	if t.round%16 == 4 {
		return pick(t.suite, 193, 200)
	}
	return t.side(1, 2, 3, 15, 16, 17, 33, 64, 65, 70)
}

// gemmAt returns element (i, j) of alpha·a·b + beta·c.
func gemmAt(alpha complex128, a, b entries, k int, beta complex128, c entries) func(i, j int) (term, bool) {
	return func(i, j int) (term, bool) {
		return productAt(a, b, k, i, j).scaled(alpha).plus(termOf(c(i, j)).scaled(beta)), true
	}
}

func testGemv[T blas.Float](s *suite) {
	trials[T](s, func(t *trial) {
		m, n, alpha, beta := t.square(), t.square(), t.scalar(), t.scalar()
		a, ma := perhapsConj(randomMatrix[T](t, m, n, unreadIf(alpha == 0)))
		x, vx := perhapsConj(randomVector[T](t, n, unreadIf(alpha == 0)))
		y, vy := randomVector[T](t, m, unreadIf(beta == 0))
		check(y, func(h *accel.Handle) error { return blas.Gemv(h, alpha, ma, vx, beta, vy) }, func(i, j int) (term, bool) {
			want, _ := gemmAt(alpha, a.at, x.at, n, beta, y.at)(i, j)
			return want, n > 0
		})
	})
}

func testGemvDoesNotReadY(s *suite) {
	filled := func(n int, value float32) []float32 { return slices.Repeat([]float32{value}, n) }
	multiply := func(a blas.Matrix[float32], x ...float32) []float32 {
		rows, _ := a.Dims()
		y := upload(s, filled(rows, float32(math.NaN()))...)
		s.supported(blas.Gemv(s.h, 1, a, blas.Vec(upload(s, x...)), 0, blas.Vec(y)))
		return download(s, y)
	}
	small, odd := blas.Mat(2, 2, upload[float32](s, 1, 2, 3, 4)), blas.Mat(65, 67, upload(s, filled(65*67, 2)...))
	require.Equal(s, []float32{19, 43}, multiply(small, 5, 7))
	require.Equal(s, filled(65, 67*6), multiply(odd, filled(67, 3)...))
	require.Equal(s, filled(67, 65*6), multiply(odd.T(), filled(65, 3)...))
}

func testGer[T blas.Float](s *suite) {
	trials[T](s, func(t *trial) {
		m, n, alpha := t.square(), t.small(), t.scalar()
		x, vx := perhapsConj(randomVector[T](t, m, unreadIf(alpha == 0)))
		y, vy := perhapsConj(randomVector[T](t, n, unreadIf(alpha == 0)))
		a, ma := randomMatrix[T](t, m, n, nil)
		check(a, func(h *accel.Handle) error { return blas.Ger(h, alpha, vx, vy, ma) }, gemmAt(alpha, x.at, entries(y.at).t(), 1, 1, a.at))
	})
}

func testGemmComplex[T blas.Complex](s *suite) {
	trials[T](s, func(t *trial) {
		m, n, k, alpha, beta := t.square(), t.small(), t.small(), t.scalar(), t.scalar()
		a, ma := perhapsConj(randomMatrix[T](t, m, k, unreadIf(alpha == 0)))
		b, mb := perhapsConj(randomMatrix[T](t, k, n, unreadIf(alpha == 0)))
		c, mc := randomMatrix[T](t, m, n, unreadIf(beta == 0))
		check(c, func(h *accel.Handle) error { return blas.GemmComplex(h, alpha, ma, mb, beta, mc) }, gemmAt(alpha, a.at, b.at, k, beta, c.at))
	})
}

// randomBatch puts its matrices one below another in the grid. They are apart, interleaved, or if
// only read the same.
func randomBatch[T anyElement](t *trial, count, rows, cols int, written bool, content entries) (*grid[T], blas.Batch[T]) {
	p, height, width := t.randomPlacement(), rows, cols
	if p.transposed {
		height, width = cols, rows
	}
	stride := width + p.padding
	step := height*stride + t.random.IntN(3)
	switch kind := t.random.IntN(4); {
	case kind == 0:
		step, stride = stride, max(count, 1)*stride
	case kind == 1 && !written:
		step = 0
	}
	t.note("%d of %d×%d %+v, stride %d, step %d", count, rows, cols, p, stride, step)
	g := newGrid[T](t, p.offset+count*step+height*stride, count*rows, cols, func(i, j int) int {
		number := i / rows
		if i %= rows; p.transposed {
			i, j = j, i
		}
		return p.offset + number*step + i*stride + j
	}, content)
	b := blas.StridedBatch(count, step, height, width, stride, g.device.Slice(p.offset, g.device.Len()))
	if p.transposed {
		b = b.T()
	}
	if g.conjugated = !written && t.random.IntN(3) == 0; g.conjugated {
		t.note("conjugated")
		b = b.T().H()
	}
	return g, b
}

func testGemmBatched[In, Out anyElement](s *suite) {
	trials[In](s, func(t *trial) {
		count, m, n, k, alpha, beta := t.side(1, 2, 3, 9), t.small(), t.small(), t.small(), t.scalar(), t.scalar()
		switch t.round {
		case 4: // too large for a processor's kernel of small matrices
			count, m, n, k = 2, 64, 48, 52
		case 8: // enough for our kernels to take it from a GPU's library
			count, m, n, k = 1000, 5, 4, 6
		}
		stored, _ := epsilon[In]()
		if stored == 0 {
			alpha, beta = complex(math.Ceil(real(alpha)), 0), complex(math.Ceil(real(beta)), 0)
		}
		a, ba := randomBatch[In](t, count, m, k, false, unreadIf(alpha == 0 && stored > 0))
		b, bb := randomBatch[In](t, count, k, n, false, unreadIf(alpha == 0 && stored > 0))
		c, bc := randomBatch[Out](t, count, m, n, true, unreadIf(beta == 0 && stored > 0))
		check(c, func(h *accel.Handle) error { return blas.GemmBatched(h, alpha, ba, bb, beta, bc) }, func(i, j int) (term, bool) {
			return gemmAt(alpha, a.at, func(l, j int) complex128 { return b.at(i/m*k+l, j) }, k, beta, c.at)(i, j)
		})
	})
}

func testCopyMatrix[T blas.Float](s *suite) {
	trials[T](s, func(t *trial) {
		m, n := t.square(), t.square()
		a, ma := perhapsConj(randomMatrix[T](t, m, n, nil))
		b, mb := randomMatrix[T](t, m, n, nil)
		source := entries(a.at)
		if t.round%8 == 1 {
			source, ma = entries(b.at).conj(), mb.Conj()
		}
		check(b, func(h *accel.Handle) error { return blas.CopyMatrix(h, ma, mb) }, func(i, j int) (term, bool) { return moved(source(i, j)) })
	})
}

// half is a random triangle. What its routine must not read is poison.
type half[T blas.Number] struct {
	*grid[T]
	view  blas.Triangle[T]
	upper bool
}

func (h half[T]) has(i, j int) bool { return i == j || i < j == h.upper }

func randomHalf[T blas.Number](t *trial, n int, readOnly bool, content entries) half[T] {
	h := half[T]{upper: t.random.IntN(2) == 0}
	g, m := randomMatrix[T](t, n, n, func(i, j int) complex128 {
		if h.has(i, j) {
			return content(i, j)
		}
		return poison
	})
	if readOnly {
		_, m = perhapsConj(g, m)
	}
	t.note("upper %v", h.upper)
	if h.grid, h.view = g, pick(t.suite, m.Lower(), m.T().Upper().T()); h.upper {
		h.view = pick(t.suite, m.Upper(), m.H().Lower().H())
	}
	return h
}

// randomSymmetric returns a triangle, and the whole matrix that it stands for.
func randomSymmetric[T blas.Number](t *trial, n int, hermitian, readOnly, unread bool) (half[T], entries) {
	h := randomHalf[T](t, n, readOnly, func(i, j int) complex128 {
		switch z := t.number(n * n); {
		case unread:
			return poison
		case hermitian && i == j:
			return complex(real(z), math.NaN())
		default:
			return z
		}
	})
	return h, func(i, j int) complex128 {
		switch {
		case hermitian && i == j:
			return complex(real(h.at(i, i)), 0)
		case h.has(i, j):
			return h.at(i, j)
		case hermitian:
			return cmplx.Conj(h.at(j, i))
		}
		return h.at(j, i)
	}
}

func testSymv[T blas.Number](s *suite) {
	trials[T](s, func(t *trial) {
		n, alpha, beta, hermitian, routine := t.square(), t.scalar(), t.scalar(), t.random.IntN(2) == 0, blas.Symv[T, complex128]
		if t.note("hermitian %v", hermitian); hermitian {
			routine = blas.Hemv[T, complex128]
		}
		a, whole := randomSymmetric[T](t, n, hermitian, true, alpha == 0)
		x, vx := perhapsConj(randomVector[T](t, n, unreadIf(alpha == 0)))
		y, vy := randomVector[T](t, n, unreadIf(beta == 0))
		check(y, func(h *accel.Handle) error { return routine(h, alpha, a.view, vx, beta, vy) }, gemmAt(alpha, whole, x.at, n, beta, y.at))
	})
}

// besideSquare picks a side, and the shape of a matrix that a square of n multiplies from there.
func (t *trial) besideSquare(n int) (side blas.Side, rows, cols int) {
	if t.random.IntN(2) == 0 {
		t.note("on the left")
		return blas.Left, n, t.small()
	}
	return blas.Right, t.small(), n
}

func testSymm[T blas.Number](s *suite) {
	trials[T](s, func(t *trial) {
		n, alpha, beta, hermitian, routine := t.square(), t.scalar(), t.scalar(), t.random.IntN(2) == 0, blas.Symm[T, complex128]
		if t.note("hermitian %v", hermitian); hermitian {
			routine = blas.Hemm[T, complex128]
		}
		side, rows, cols := t.besideSquare(n)
		a, left := randomSymmetric[T](t, n, hermitian, true, alpha == 0)
		b, mb := perhapsConj(randomMatrix[T](t, rows, cols, unreadIf(alpha == 0)))
		c, mc := randomMatrix[T](t, rows, cols, unreadIf(beta == 0))
		right := entries(b.at)
		if side == blas.Right {
			left, right = right, left
		}
		check(c, func(h *accel.Handle) error { return routine(h, side, alpha, a.view, mb, beta, mc) }, gemmAt(alpha, left, right, n, beta, c.at))
	})
}

// testRankUpdate is for Syrk and Herk, or if twice is set for Syr2k and Her2k.
func testRankUpdate[T blas.Number](twice bool) func(*suite) {
	return func(s *suite) {
		trials[T](s, func(t *trial) {
			n, k, alpha, beta, hermitian := t.square(), t.small(), t.scalar(), t.scalar(), t.random.IntN(2) == 0
			if t.note("hermitian %v", hermitian); hermitian {
				if beta = complex(real(beta), 0); !twice {
					alpha = complex(real(alpha), 0)
				}
			}
			a, ma := perhapsConj(randomMatrix[T](t, n, k, unreadIf(alpha == 0)))
			b, mb := a, ma
			if twice {
				b, mb = perhapsConj(randomMatrix[T](t, n, k, unreadIf(alpha == 0)))
			}
			c, old := randomSymmetric[T](t, n, hermitian, false, beta == 0)
			mirrorA, mirrorB, mirrorAlpha := entries(a.at).t(), entries(b.at).t(), alpha
			if hermitian {
				mirrorA, mirrorB, mirrorAlpha = mirrorA.conj(), mirrorB.conj(), cmplx.Conj(alpha)
			}
			check(c.grid, func(h *accel.Handle) error {
				switch {
				case hermitian && twice:
					return blas.Her2k(h, alpha, ma, mb, real(beta), c.view)
				case hermitian:
					return blas.Herk(h, real(alpha), ma, real(beta), c.view)
				case twice:
					return blas.Syr2k(h, alpha, ma, mb, beta, c.view)
				}
				return blas.Syrk(h, alpha, ma, beta, c.view)
			}, func(i, j int) (term, bool) {
				if !c.has(i, j) || beta == 1 && (alpha == 0 || k == 0) {
					return term{}, false
				}
				want, _ := gemmAt(alpha, a.at, mirrorB, k, beta, old)(i, j)
				if twice {
					want = want.plus(productAt(b.at, mirrorA, k, i, j).scaled(mirrorAlpha))
				}
				return want, true
			})
		})
	}
}

// randomTriangular returns a triangle that is far from singular, and what it does to columns b.
func randomTriangular[T blas.Number](t *trial, n int, solve, unread bool) (blas.Triangle[T], func(transposed bool, b func(i int) term) []term) {
	unit := t.random.IntN(3) == 0
	a := randomHalf[T](t, n, true, func(i, j int) complex128 {
		switch {
		case unread || unit && i == j:
			return poison
		case i != j:
			return termOf(t.number(n * n)).times(complex(1/float64(n), 0)).value
		case t.complex:
			return cmplx.Rect(1+t.random.Float64(), 7*t.random.Float64())
		}
		return complex(pick(t.suite, -1.0, 1)*(1+t.random.Float64()), 0)
	})
	if t.note("unit %v", unit); unit {
		a.view = a.view.Unit()
	}
	return a.view, func(transposed bool, b func(i int) term) []term {
		at, x := entries(a.at), make([]term, n)
		if transposed {
			at = at.t()
		}
		order := func(step int) int { // that in which the rows can be solved
			if a.upper != transposed {
				return n - 1 - step
			}
			return step
		}
		for step := range n {
			i := order(step)
			if x[i] = b(i); !solve && !unit {
				x[i] = x[i].times(at(i, i))
			}
			for earlier := range step {
				if j := order(earlier); solve {
					x[i] = x[i].plus(x[j].times(-at(i, j)))
				} else {
					x[i] = x[i].plus(b(j).times(at(i, j)))
				}
			}
			if solve && !unit {
				x[i] = x[i].times(1 / at(i, i))
			}
		}
		return x
	}
}

func testTriangularVector[T blas.Number](solve bool, routine func(*accel.Handle, blas.Triangle[T], blas.Vector[T]) error) func(*suite) {
	return func(s *suite) {
		trials[T](s, func(t *trial) {
			n := t.square()
			a, apply := randomTriangular[T](t, n, solve, false)
			x, vx := randomVector[T](t, n, nil)
			want := apply(false, func(i int) term { return termOf(x.at(i, 0)) })
			check(x, func(h *accel.Handle) error { return routine(h, a, vx) }, func(i, _ int) (term, bool) { return want[i], true })
		})
	}
}

func testTriangularMatrix[T blas.Number](solve bool, routine func(*accel.Handle, blas.Side, complex128, blas.Triangle[T], blas.Matrix[T]) error) func(*suite) {
	return func(s *suite) {
		trials[T](s, func(t *trial) {
			n, alpha := t.square(), t.scalar()
			side, rows, cols := t.besideSquare(n)
			a, apply := randomTriangular[T](t, n, solve, alpha == 0)
			b, mb := randomMatrix[T](t, rows, cols, unreadIf(alpha == 0))
			lines, results := entries(b.at), map[int][]term{}
			if side == blas.Right {
				lines = lines.t()
			}
			check(b, func(h *accel.Handle) error { return routine(h, side, alpha, a, mb) }, func(i, j int) (term, bool) {
				if alpha == 0 {
					return term{}, true
				}
				if side == blas.Right {
					i, j = j, i
				}
				if results[j] == nil {
					results[j] = apply(side == blas.Right, func(i int) term { return termOf(lines(i, j)).times(alpha) })
				}
				return results[j][i], true
			})
		})
	}
}

// testLargeBlocks passes the squares that a GPU works on whole, and the workspace of a complex
// product. It compares a sample of the elements.
func testLargeBlocks(s *suite) {
	s.needsThorough()
	const n, k = 2100, 2300
	for round := range 2 {
		t := &trial{suite: s, round: round, complex: true}
		sample := func(c *grid[complex64], has func(i, j int) bool, want func(i, j int) (term, bool)) {
			got := download(s, c.device)
			for range 300 {
				if i, j := s.random.IntN(c.rows), s.random.IntN(c.cols); has(i, j) {
					w, _ := want(i, j)
					require.True(s, near[complex64](toComplex(got[c.index(i, j)]), w), "%q: element (%d, %d)", t.notes, i, j)
				}
			}
		}
		a, whole := randomSymmetric[complex64](t, n, true, false, false)
		b, mb := perhapsConj(randomMatrix[complex64](t, n, k, nil))
		c, mc := randomMatrix[complex64](t, n, k, nil)
		s.supported(blas.Hemm(s.h, blas.Left, 1i, a.view, mb, 2-1i, mc))
		sample(c, func(int, int) bool { return true }, gemmAt(1i, whole, b.at, n, 2-1i, c.at))
		s.ok(blas.Herk(s.h, 2, mb, -1, a.view))
		sample(a.grid, a.has, gemmAt(2, b.at, entries(b.at).t().conj(), k, -1, whole))
	}
}
