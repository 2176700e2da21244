package owngemm

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// The tests that use a device are outside the package, since they open it through package accel.

func Tabled(t Types) []Config { return tabled(t, allScopes()) }

// RunInParts is RunWith with scratch memory for just two panels of each operand.
func RunInParts(h *engine.Handle, g *driver.Gemm, o *engine.Operands, c Config) error {
	p, err := load(h, Types{g.In, g.Out}, c)
	if err != nil {
		return err
	}
	x := newProduct(g, o)
	return p.run(h, &x, p.panelsOf(p.types, 1, 2*max(c.panel().rows, c.panel().cols), g.K).size())
}
