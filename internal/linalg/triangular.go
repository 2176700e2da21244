package linalg

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/cpublas"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// Triangular computes b = alpha·a·b, or if solve is set, b = alpha·a⁻¹·b.
func (j Job) Triangular(solve bool, alpha complex128, a Triangle, b matrix.Layout) error {
	if alpha == 0 || isEmpty(b) {
		return j.scale(alpha, b, matrix.Whole, false)
	}
	if solve {
		if err := j.solveInLibrary(alpha, a, b); !isUnsupported(err) {
			return err
		}
	}
	m, n := b.Dims()
	if !solve && j.inOnePass(a, b, b) {
		return j.halfTimesVector(triangularMatrix, alpha, a, b, 0, b)
	}
	t := triangular{solve: solve, side: matrix.MaxTriangle}
	if j.onProcessor() && (n > 1 || j.Type.IsComplex()) {
		t.side /= 4 // products are several times as fast as the last step
	} else if !j.onProcessor() && solve && n == 1 {
		t.side = matrix.MaxColumn
	}
	workspace := 0
	if m > t.side {
		workspace = j.workspaceFor(m, n, m)
	}
	copied := 0
	if !solve && m > 2*t.side && !j.onProcessor() {
		copied = m * min(n, max(maxWorkspace/j.Type.Size()/m, 1))
	}
	return j.withScratch(copied, workspace, func(j Job, spare engine.View) error {
		if err := j.scale(alpha, b, matrix.Whole, false); err != nil {
			return err
		}
		if t.Job = j; copied > 0 {
			return t.inPanels(a, b, spare)
		}
		return t.run(a, b)
	})
}

func (j Job) solveInLibrary(alpha complex128, a Triangle, b matrix.Layout) error {
	if b.Cols == 1 && b.Stride == 1 { // libraries have faster code for one row than for one column
		b.Rows, b.Cols, b.Stride, b.Transposed = 1, b.Rows, b.Rows, !b.Transposed
	}
	right := b.Transposed
	if right {
		a, b = a.T(), b.T()
	}
	if a.Conjugated && !a.Transposed {
		return driver.ErrUnsupported
	}
	return j.H.Trsm(driver.Trsm{
		Type: j.Type, M: b.Rows, N: b.Cols, Alpha: alpha, A: a.Operand(), B: b.Operand(),
		Right: right, Upper: (a.Part == matrix.Upper) != a.Transposed, Unit: a.Unit, ConjA: a.Conjugated,
	}, a.Data, b.Data)
}

type triangular struct {
	Job
	solve bool
	side  int // of the triangles that are not cut further
}

// run leaves nearly all of the work to products with the block beside the diagonal.
func (t triangular) run(a Triangle, b matrix.Layout) error {
	if a.Rows <= t.side {
		return t.step(a, b)
	}
	rows, cols := quarter(a, t.side)
	// A product needs the old values of the rows that the block multiplies, and a solution the new.
	before, after, sign := rows, cols, complex(1, 0)
	if t.solve {
		before, after, sign = cols, rows, -1
	}
	if err := t.run(t.diagonal(a, before), t.rowsOf(b, before)); err != nil {
		return err
	}
	if err := t.Gemm(sign, t.block(a.Layout, rows, cols), t.rowsOf(b, cols), 1, t.rowsOf(b, rows)); err != nil {
		return err
	}
	return t.run(t.diagonal(a, after), t.rowsOf(b, after))
}

// inPanels is run for a product on a GPU, which run would leave idle through many small steps. With a copy
// of b's old values the steps are independent, so all of one size are a single batch.
func (t triangular) inPanels(a Triangle, b matrix.Layout, spare engine.View) error {
	m, n := b.Dims()
	width := spare.Size() / t.Type.Size() / m
	for left := 0; left < n; left += width {
		cols := span{left, min(width, n-left)}
		panel := t.block(b, span{0, m}, cols)
		old, _ := t.dense(spare, panel.Rows, panel.Cols)
		old.Transposed = panel.Transposed
		err := t.CopyMatrix(panel, old)
		for _, s := range []span{{0, m - m%t.side}, {m - m%t.side, m % t.side}} {
			if err == nil && s.size > 0 {
				err = t.step(t.diagonal(a, s), t.rowsOf(panel, s))
			}
		}
		for side := t.side; side < m && err == nil; side *= 2 {
			pairs := m / (2 * side)
			if err = t.addBeside(a, old, panel, span{0, side}, side, pairs); err == nil {
				err = t.addBeside(a, old, panel, span{2 * side * pairs, side}, m%(2*side)-side, 1)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addBeside adds to b the products of old with the blocks that lie beside pairs of triangles. The first
// pair is at first and in the next rows, and the others follow it.
func (t triangular) addBeside(a Triangle, old, b matrix.Layout, first span, next, pairs int) error {
	if pairs == 0 || next <= 0 {
		return nil
	}
	rows, cols, step := first, span{first.start + first.size, next}, first.size+next
	if a.Part == matrix.Lower {
		rows, cols = cols, rows
	}
	_, n := b.Dims()
	batch := func(m matrix.Layout, rows, cols span, right int) Batch {
		last := pairs - 1
		all := t.block(m, span{rows.start, rows.size + last*step}, span{cols.start, cols.size + last*right})
		one := t.block(m, rows, cols)
		one.Data = all.Data
		return Batch{First: one, Count: pairs, Step: m.Stepped().At(step, right)}
	}
	return t.GemmBatch(t.Type, 1, batch(a.Layout, rows, cols, step), batch(old, cols, span{0, n}, 0), 1, batch(b, rows, span{0, n}, 0))
}

func (t triangular) step(a Triangle, b matrix.Layout) error {
	s := matrix.Triangular{Type: t.Type, Solve: t.solve, Unit: a.Unit, A: a.Stepped(), B: b.Stepped()}
	s.N, s.Cols = b.Dims()
	if last := s.N - 1; a.Part == matrix.Upper { // which is a lower triangle, read backwards
		s.A.Start, s.A.RowStep, s.A.ColStep = s.A.At(last, last), -s.A.RowStep, -s.A.ColStep
		s.B.Start, s.B.RowStep = s.B.At(last, 0), -s.B.RowStep
	}
	level, onHost := t.H.HostLevel()
	if !onHost {
		return blaskernel.Triangular(t.handle(), s, a.Data, b.Data)
	}
	return t.H.OnHost(func(memory [][]byte) error {
		cpublas.Triangular(level, &s, memory[0], memory[1])
		return nil
	}, engine.Claim{View: a.Data, Arg: "a"}, engine.Claim{View: b.Data, Arg: "b", Write: true})
}
