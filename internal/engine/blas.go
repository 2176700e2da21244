package engine

import (
	"cmp"

	"github.com/accel/accel/driver"
)

type gemmCommand struct{ driver.Gemm }

func (c gemmCommand) run(q *queue) error { return q.driver.(driver.BLAS).Gemm(c.Gemm) }

// Operands are the buffers of a product.
type Operands struct {
	A, B, C View
	Swapped bool // A is the argument that the program passed as b
}

// Gemm submits g to the driver's BLAS, with the operands' regions. After ErrUnsupported
// nothing has been submitted or recorded. An empty product is only checked.
func (h *Handle) Gemm(g *driver.Gemm, o *Operands) error {
	if !h.valid() {
		return errNoHandle
	}
	uses := []use{o.A.reading("a"), o.B.reading("b"), o.C.writing("c")}
	if o.Swapped {
		uses[0].arg, uses[1].arg = "b", "a"
	}
	if g.M == 0 || g.N == 0 {
		return h.admit(uses...)
	}
	library, ok := h.q.driver.(driver.BLAS)
	if !ok {
		return cmp.Or(h.admit(uses...), error(errNoBLAS))
	}
	g.A.Region, g.B.Region, g.C.Region = o.A.region(), o.B.region(), o.C.region()
	if h.tape == nil {
		return h.run(uses, func() error { return library.Gemm(*g) })
	}
	product := gemmCommand{*g}
	if err := h.probe(product, uses); err != nil {
		return err
	}
	return h.record(product, uses)
}

var errNoBLAS = driver.Errorf(driver.ErrUnsupported, "the back end has no BLAS library")

// probe finds out, without running it, whether the vendor would take a command. Its library
// has no other way to be asked, and a replay would be too late for a fallback.
func (h *Handle) probe(c command, uses []use) error {
	capturer, ok := h.d.context.(driver.Capturer)
	if !ok {
		return nil
	}
	return h.d.do(h, uses, func() error {
		var refused error
		native, err := capturer.Capture(func(q driver.Queue) error {
			refused = c.run(&queue{driver: q})
			return refused
		})
		if err == nil {
			return native.Close()
		}
		if driver.StatusOf(refused) == driver.ErrUnsupported {
			return refused
		}
		return nil // Record meets any other failure again
	})
}
