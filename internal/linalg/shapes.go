package linalg

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

// isSmall reports whether a product runs in less time than a GPU's library takes to choose and
// launch a kernel for it. The very smallest are not worth a compile.
func isSmall(h *engine.Handle, g *driver.Gemm) bool {
	const least, most, deepest = 16 * 16 * 16, 96 * 96 * 96, 128
	if g.In.Size() < 4 || g.K > deepest {
		return false
	}
	work := float64(g.M) * float64(g.N) * float64(g.K)
	return least < work && work <= most && engine.Offers[driver.BLAS](h) && owngemm.ClassOf(g.M, g.N, g.K) == owngemm.Small
}

// isMisaligned reports whether a large product of 16-bit floats has rows that do not start and end at
// multiples of 16 bytes. cuBLAS then takes several times as long, and our kernels pack them anyway.
func isMisaligned(info *driver.Info, g *driver.Gemm, o *engine.Operands) bool {
	const leastSide, leastDepth, leastWork, alignment = 64, 256, 1 << 30, 16
	if g.In.Size() != 2 || min(g.M, g.N) < leastSide || g.K < leastDepth {
		return false
	}
	aligned := func(data engine.View, m *driver.Matrix, t driver.ElementType, rows, cols int) bool {
		if m.Transposed {
			cols = rows
		}
		return (m.Stride|cols)*t.Size()%alignment == 0 && data.Aligned(alignment)
	}
	if aligned(o.A, &g.A, g.In, g.M, g.K) && aligned(o.B, &g.B, g.In, g.K, g.N) && aligned(o.C, &g.C, g.Out, g.M, g.N) {
		return false
	}
	onMatrixUnits := owngemm.ClassOf(g.M, g.N, g.K) != owngemm.Skinny
	return onMatrixUnits && float64(g.M)*float64(g.N)*float64(g.K) >= leastWork && info.Arch == "sm_90" // where ours are known to be faster
}

// Libraries and owngemm compute in tiles, which a product with a very short side leaves nearly empty.
// Such a product is bound by memory, and [blaskernel.Products] comes closer to its speed. The limits
// are where the two met on an H200.

// worthCompiling is the elements that a product must move for the gain to be some microseconds.
const worthCompiling = 1 << 20

// isNarrow reports whether one product has such a side. Without a library, the limits are wider.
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
	// One thread goes through all of k, which only many others can hide.
	shallow := g.K <= 32 || !termsAdjoin && long/g.K >= 1024
	return max(short, g.K) < 16 || size >= 4 && g.K < 8 || single && short <= 8 && shallow || g.K < 16 && !hasLibrary(h)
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
