// Package owngemm multiplies matrices with our own kernel, where a vendor's library is absent or
// refuses the operands.
package owngemm

import (
	_ "embed"
	"fmt"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

//go:embed gemm.cu
var source string

// A group of side×side threads computes a tile×tile block of C.
const side, tile = 16, 64

type variant struct{ in, out driver.ElementType }

// Run submits g. refusal is why the vendor's library did not.
func Run(h *engine.Handle, g *driver.Gemm, o *engine.Operands, refusal error) error {
	v := variant{g.In, g.Out}
	kernel, err := engine.Builtin(h, v, func() (driver.Source, string) {
		h.Log().Info("using our own GEMM kernel", "in", v.in, "out", v.out, "reason", refusal)
		return driver.Source{Name: "gemm.cu", Text: source, Options: []string{
			fmt.Sprint("-DIN=", v.in), fmt.Sprint("-DOUT=", v.out), fmt.Sprint("-DSIDE=", side), fmt.Sprint("-DTILE=", tile),
		}}, "gemm"
	})
	if driver.StatusOf(err) == driver.ErrUnsupported {
		return driver.Errorf(driver.ErrUnsupported, "%s; and our own kernel cannot be built: %s", driver.Detail(refusal), driver.Detail(err))
	}
	if err != nil {
		return err
	}
	// Steps between elements along each operand's rows and columns.
	steps := func(m driver.Matrix) [2]int64 {
		if m.Transposed {
			return [2]int64{1, int64(m.Stride)}
		}
		return [2]int64{int64(m.Stride), 1}
	}
	shape := struct {
		m, n, k, strideC int64
		a, b             [2]int64
		alpha, beta      float64
	}{int64(g.M), int64(g.N), int64(g.K), int64(g.C.Stride), steps(g.A), steps(g.B), g.Alpha, g.Beta}
	var grid engine.Grid
	grid.SetGroups(((g.M-1)/tile + 1) * ((g.N-1)/tile + 1))
	grid.SetGroupThreads(side, side)
	return kernel.Launch(h, &grid, []engine.Arg{engine.Value(shape), o.A.ReadOnly(), o.B.ReadOnly(), o.C.ReadWrite()})
}
