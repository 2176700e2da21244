// Package linalg builds the routines of BLAS from a few steps: real products, routines on vectors,
// blends of two matrices, and small triangles. Each step goes to the vendor's library, to the CPU's
// loops or to our kernels.
//
// A Job takes a valid handle, and arguments that have been checked.
package linalg

import (
	"cmp"
	"errors"
	"sync/atomic"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/owngemm"
)

// Job is one call of a routine. Its scalars are exact in Type's accumulator.
//
// A routine takes its scratch memory before it writes anything, so on the CPU, where nothing else
// can fail, it writes either all of its result or none.
type Job struct {
	H    *engine.Handle
	Type driver.ElementType

	AllowTF32 bool // in its products

	workspace engine.View // for complex products, once it has been taken
}

// Describe completes g, which has its types and scalars, as the product of three matrices, and fills in
// operands, which is zero. Returning them would stall a small product, as [matrix.Layout.Describe] says.
func Describe(g *driver.Gemm, operands *engine.Operands, a, b, c *matrix.Layout) {
	operands.A, operands.B, operands.C = a.Data, b.Data, c.Data
	g.M, g.N = c.Rows, c.Cols
	_, g.K = a.Dims()
	a.Describe(&g.A)
	b.Describe(&g.B)
	c.Describe(&g.C)
	if g.Alpha == 0 || g.K == 0 {
		g.Alpha, g.K, g.PackedB = 0, 0, false
		operands.A, operands.B = a.Data.Sub(0, 0), b.Data.Sub(0, 0)
	}
	if g.PackedB {
		g.M, g.N = c.Dims()
	} else if c.Transposed { // Cᵀ = Bᵀ·Aᵀ
		g.A, g.B, operands.A, operands.B, operands.Swapped = g.B, g.A, operands.B, operands.A, true
		g.A.Transposed, g.B.Transposed, g.C.Transposed = !g.A.Transposed, !g.B.Transposed, false
	}
}

// Gemm computes c = alpha·a·b + beta·c.
func (j Job) Gemm(alpha complex128, a, b matrix.Layout, beta complex128, c matrix.Layout) error {
	return j.GemmBatch(j.Type, alpha, Batch{First: a, Count: 1}, Batch{First: b, Count: 1}, beta, Batch{First: c, Count: 1})
}

// RealGemm computes c = alpha·a·b + beta·c for matrices of real numbers. out is c's type.
func (j Job) RealGemm(out driver.ElementType, alpha float64, a, b matrix.Layout, beta float64, c matrix.Layout) error {
	g := driver.Gemm{In: j.Type.Part(), Out: out.Part(), Alpha: alpha, Beta: beta, AllowTF32: j.AllowTF32}
	var operands engine.Operands
	Describe(&g, &operands, &a, &b, &c)
	return Submit(j.H, &g, &operands)
}

var errSlower = errors.New("the vendor's library is slower for such a product")

// Submit is [owngemm.Submit], except that it gives a small, narrow or misaligned product to our own
// kernels first.
func Submit(h *engine.Handle, g *driver.Gemm, o *engine.Operands) error {
	var own func() error
	switch {
	case !onProvenGPU(h):
	case isSmall(h, g) || isMisaligned(&h.DeviceOf().Info, g, o):
		own = func() error { return owngemm.Run(h, g, o, errSlower) }
	case isNarrow(h, g):
		own = func() error { return blaskernel.Products((*accel.Handle)(h), driver.Batch{Gemm: *g, Count: 1}, *o) }
	}
	if own != nil {
		if done, err := attempt(h, g.In, o, own); done {
			return err
		}
	}
	return owngemm.Submit(h, g, o)
}

// attempt runs kernels that there is another way to do without. They write nothing unless it returns true.
func attempt(h *engine.Handle, in driver.ElementType, o *engine.Operands, run func() error) (done bool, err error) {
	type unbuildable driver.ElementType // so that a missing compiler is not sought each time
	lacking, _ := engine.Builtin(h, unbuildable(in), func() (*atomic.Bool, error) { return new(atomic.Bool), nil })
	if lacking.Load() {
		return false, nil
	}
	if err = run(); err == nil {
		return true, nil
	}
	switch status := driver.StatusOf(err); {
	case status == driver.ErrOutOfMemory || errors.Is(err, blaskernel.ErrOutOfReach):
	case status == driver.ErrUnsupported || status == driver.ErrCompile:
		lacking.Store(true)
	default:
		return true, cmp.Or(h.CheckOperands(o), err) // which names the argument at fault, if one is
	}
	return false, nil
}

func onProvenGPU(h *engine.Handle) bool {
	device := h.DeviceOf()
	return device != nil && device.Info.Type == driver.GPU && !device.Info.Unproven
}

// block returns part of a matrix.
func (j Job) block(m matrix.Layout, rows, cols span) matrix.Layout {
	return m.View(j.Type.Size(), rows.start, cols.start, rows.size, cols.size)
}

// rowsOf returns whole rows of a matrix.
func (j Job) rowsOf(m matrix.Layout, rows span) matrix.Layout {
	_, cols := m.Dims()
	return j.block(m, rows, span{0, cols})
}

// dense lays a row-major matrix out at the start of memory, and returns the rest of that too.
func (j Job) dense(memory engine.View, rows, cols int) (matrix.Layout, engine.View) {
	m := matrix.New(memory, j.Type.Size(), rows, cols, cols)
	return m, memory.Sub(m.Data.Size(), memory.Size()-m.Data.Size())
}

// span is a range of rows or columns.
type span struct{ start, size int }

// halves cuts n, which is more than unit, in two at a multiple of unit.
func halves(n, unit int) (first, second span) {
	cut := ((n-1)/unit + 1) / 2 * unit
	return span{0, cut}, span{cut, n - cut}
}

// mirror returns the transpose, and if conjugate is set the conjugate transpose.
func mirror(m matrix.Layout, conjugate bool) matrix.Layout {
	m.Conjugated = m.Conjugated != conjugate
	return m.T()
}

func isEmpty(m matrix.Layout) bool { return m.Rows == 0 || m.Cols == 0 }

func isUnsupported(err error) bool {
	return err != nil && driver.StatusOf(err) == driver.ErrUnsupported
}

func (j Job) handle() *accel.Handle { return (*accel.Handle)(j.H) }

func (j Job) onProcessor() bool {
	return j.H.DeviceOf().Info.Type == driver.CPU
}
