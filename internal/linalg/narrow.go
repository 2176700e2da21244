package linalg

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/engine"
)

// Libraries and owngemm compute in tiles, which a product with a very short side leaves nearly empty.
// Such a product is bound by memory, and [blaskernel.Products] comes closer to its speed. The limits
// are where the two met on an H200.

// worthCompiling is the elements that a product must move for the gain to be some microseconds.
const worthCompiling = 1 << 20

// isNarrow reports whether one product has such a side.
func isNarrow(h *engine.Handle, g *driver.Gemm) bool {
	short, long := min(g.M, g.N), max(g.M, g.N)
	if short > 32 && g.K >= 16 || short == 0 || g.K == 0 || elementsOf(g) < worthCompiling {
		return false
	}
	size, single := g.In.Size(), g.In == driver.Float32
	termsAdjoin := g.M >= g.N && !g.A.Transposed || g.M < g.N && g.B.Transposed // in the larger operand
	switch {
	case g.K == 1 || max(short, g.K) <= 4:
		return true
	case g.K >= blaskernel.Deep && size < 4:
		return false
	case g.K >= blaskernel.Deep && long <= 32:
		return short > 1 && (single || long <= 8) || !hasLibrary(h)
	case g.K >= blaskernel.Deep:
		return 1 < short && short <= 8 && g.K >= 4096 && elementsOf(g) >= 16*worthCompiling && (single || !hasLibrary(h))
	case short == 1:
		return termsAdjoin && g.K*max(size, 4) <= 64 || g.K <= 32 && !hasLibrary(h)
	}
	return max(short, g.K) < 16 || size >= 4 && g.K < 8 || single && short <= 8 && (g.K <= 32 || !termsAdjoin) || g.K < 16 && !hasLibrary(h)
}

func hasLibrary(h *engine.Handle) bool {
	type key struct{}
	has, err := engine.Builtin(h, key{}, func() (*bool, error) {
		takes, err := h.LibraryTakes(driver.Float32, driver.Float32)
		return &takes, err
	})
	return err != nil || *has // the product will meet an error too, and report it
}

// areNarrow is isNarrow for a batch.
func areNarrow(h *engine.Handle, b *driver.Batch) bool {
	if b.Count == 1 {
		return isNarrow(h, &b.Gemm)
	}
	return max(b.M, b.N, b.K) <= 20 && float64(b.Count)*elementsOf(&b.Gemm) >= worthCompiling/16
}

func elementsOf(g *driver.Gemm) float64 {
	return float64(g.M)*float64(g.N) + float64(g.K)*(float64(g.M)+float64(g.N))
}
