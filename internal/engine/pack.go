package engine

import "github.com/accel/accel/driver"

// Recording reports whether a valid handle is a recorder.
func (h *Handle) Recording() bool { return h.tape != nil }

// CheckOperands checks the handle, and that the operands are alive and on its device.
func (h *Handle) CheckOperands(o *Operands) error { return h.Gemm(&driver.Gemm{}, o) }

// Packer returns the driver's own way to keep a constant B, if a valid handle has one.
func (h *Handle) Packer() (packer driver.Packer, ok bool) {
	packer, ok = h.q.driver.(driver.Packer)
	return packer, ok
}

type packCommand struct{ driver.Packing }

func (c packCommand) run(q *queue) error { return q.driver.(driver.Packer).Pack(c.Packing) }

// Pack submits p to the handle's Packer, with the regions of dst and b.
func (h *Handle) Pack(p driver.Packing, dst, b View) error {
	p.Dst, p.B.Region = dst.region(), b.region()
	return submit(h, packCommand{p}, b.reading("b"), dst.writing("b"))
}

// LibraryTakes reports whether the driver's BLAS takes well-aligned products of these types, by
// running a small one. In a recording, it is run and not recorded.
func (h *Handle) LibraryTakes(in, out driver.ElementType) (bool, error) {
	const side, size = 16, 16 * 16 * 8
	if _, ok := h.q.driver.(driver.BLAS); !ok {
		return false, nil
	}
	if h.tape != nil {
		h = h.tape.parent
	}
	err := h.WithScratch(2*size, func(scratch View) error {
		square, operand := driver.Matrix{Stride: side}, scratch.Sub(0, side*side*in.Size())
		g := driver.Gemm{In: in, Out: out, M: side, N: side, K: side, Alpha: 1, A: square, B: square, C: square}
		g.B.Transposed = true
		return h.Gemm(&g, &Operands{A: operand, B: operand, C: scratch.Sub(size, side*side*out.Size())})
	})
	switch driver.StatusOf(err) {
	case driver.ErrUnsupported:
		return false, nil
	case driver.ErrOutOfMemory:
		return true, nil // a later refusal still falls back
	}
	return err == nil, err
}
