package splitgemm

import (
	"math/bits"
	"slices"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

const (
	// Slices and k are multiples of sliceUnit, and lines are padded to one of lineUnit, so that every
	// product is aligned as the fastest kernels need, whatever its operands are.
	sliceUnit, lineUnit = 64, groupSide
	// strideUnit starts each stored row of the pieces on a line of the cache.
	strideUnit = 128 / halfSize
	// partAlignment is that of each part of the workspace, in bytes.
	partAlignment = 256
)

// plan is the shape of one block of a product.
type plan struct {
	m, n          int
	depth         int // k, padded
	slice, slices int
	sampleBits    uint8
}

func planOf(config *Config, m, n, k int) plan {
	return plan{m, n, roundUp(k, sliceUnit), config.Slice, ceilDiv(k, config.Slice), uint8(bits.TrailingZeros(uint(config.Sample)))}
}

func (p plan) sampled() int { return p.depth >> p.sampleBits }

// stretch returns the steps of k whose slices one launch adds up. Adding all those of a deep product
// in order would lose more than cuBLAS does where it divides k.
func (p plan) stretch() int {
	const leastSlices = 32
	return ceilDiv(p.slices, max(p.slices/leastSlices, 1)) * p.slice
}

// An order gives the step of k at which each piece of an operand starts, and the last one ends.
// The first two of A face the first two of B.
type order struct{ lead, rest, whole, sizes, end int }

const absent = -1

func (p plan) orders() (a, b order) {
	k, sampled := p.depth, roundUp(p.sampled(), strideUnit)
	return order{lead: 0, rest: k, whole: absent, sizes: 2 * k, end: 2*k + sampled},
		order{rest: 0, whole: k, lead: 2 * k, sizes: 3 * k, end: 3*k + sampled}
}

// workspace is the scratch memory of a block.
type workspace struct {
	piecesOfA, piecesOfB, scalesOfA, scalesOfB engine.View
	parts, sums, sizes                         engine.View
	// These masks have the tiles that may overflow, that are split, and that are computed in float64.
	huge, hopeful, rejected engine.View
	// panels is for redoing tiles. It overlies piecesOfA and sizes, which have served by then.
	panels engine.View
}

// layOut calls place with each part of w and where it lies, and returns the bytes of them all.
func (p plan) layOut(w *workspace, place func(part *engine.View, offset, bytes int64)) int64 {
	var end int64
	next := func(part *engine.View, element, rows, cols int) {
		bytes := int64(element) * int64(rows) * int64(cols)
		place(part, end, bytes)
		end += roundUp(bytes, partAlignment)
	}
	m, n := roundUp(p.m, lineUnit), roundUp(p.n, lineUnit)
	a, b := p.orders()
	next(&w.piecesOfB, halfSize, roundUp(n, strideUnit), b.end)
	next(&w.scalesOfA, engine.SizeOf[scale](), m, 1)
	next(&w.scalesOfB, engine.SizeOf[scale](), n, 1)
	next(&w.parts, engine.SizeOf[squares](), max(m, n), p.slices)
	next(&w.sums, singleSize, m, n)
	for _, mask := range []*engine.View{&w.huge, &w.hopeful, &w.rejected} {
		next(mask, 1, ceilDiv(m, tileSide), ceilDiv(n, tileSide))
	}
	spent, panels := end, owngemm.MaskedScratch(m, n, p.depth)
	next(&w.piecesOfA, halfSize, roundUp(m, strideUnit), a.end)
	next(&w.sizes, singleSize, m, n)
	place(&w.panels, spent, panels)
	return max(end, spent+panels)
}

func (p plan) bytes() int64 { return p.layOut(new(workspace), func(*engine.View, int64, int64) {}) }

func (p plan) carve(memory engine.View) (w workspace) {
	p.layOut(&w, func(part *engine.View, offset, bytes int64) { *part = memory.Sub(int(offset), int(bytes)) })
	return w
}

// within returns the blocks to try, of those that need at most limit bytes: the largest, and for when
// memory is short the smallest. They are of whole tiles, and no side is cut to less than least.
func (p plan) within(limit int64, least int) []plan {
	var fitting []plan
	for {
		if p.bytes() <= limit {
			fitting = append(fitting, p)
		}
		side := &p.m
		if p.n > p.m {
			side = &p.n
		}
		half := roundUp(ceilDiv(*side, 2), tileSide)
		if half < least || half >= *side {
			break
		}
		*side = half
	}
	if len(fitting) > 2 {
		return slices.Delete(fitting, 1, len(fitting)-1)
	}
	return fitting
}

func ceilDiv[T int | int64](n, d T) T { return (n-1)/d + 1 }
func roundUp[T int | int64](n, d T) T { return ceilDiv(n, d) * d }
