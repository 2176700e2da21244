package owngemm

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// A mask has a byte for each square of C, row by row, and the device reads it when the product runs.
// The squares whose bytes are not zero are computed. Masked products are never tuned, since their
// callers rely on the order of their sums, and their k is positive.
const (
	// MaskSide is the side of a mask's squares.
	MaskSide = 128
	// packedPart is the steps of k that a group of a masked product packs.
	packedPart = 256
)

// These were measured on an H200.
var (
	singlesInOrder   = recipe{Types: Types{driver.Float32, driver.Float32}, Config: staged128, masked: true}
	singlesInDoubles = recipe{Types: Types{driver.Float32, driver.Float64}, Config: mma(Packed, 16, 8, 4, 8, 16, 4), masked: true, narrowed: true}
)

func maskedHalves(slice int) recipe {
	r := recipe{Types: Types{driver.Float16, driver.Float32}, Config: wgmma(64, 64, 4), masked: true, sliceDepth: slice}
	if slice > 0 { // which doubles a thread's sums
		r.Config = wgmma(64, 32, 6)
	}
	return r
}

func (r recipe) panels(m, n, k int) (a, b panels) {
	return r.panelsOf(r.Types, m, r.panel().rows, k), r.panelsOf(r.Types, n, r.panel().cols, k)
}

// MaskedScratch returns the bytes that [RunMaskedSingles] needs for an m×k by k×n product.
func MaskedScratch(m, n, k int) (most int64) {
	for _, r := range []recipe{singlesInOrder, singlesInDoubles} {
		a, b := r.panels(m, n, k)
		most = max(most, int64(a.element)*int64(a.depth)*int64(a.count*a.lines+b.count*b.lines))
	}
	return most
}

// RunMaskedSingles submits some squares of a product of float32. Its sums are of the given type: of
// float32, with each element's terms added in order, or of float64.
func RunMaskedSingles(h *engine.Handle, g *driver.Gemm, o *engine.Operands, sums driver.ElementType, mask, scratch engine.View) error {
	r := singlesInOrder
	if sums == driver.Float64 {
		r = singlesInDoubles
	}
	p, err := r.load(h)
	if err != nil {
		return err
	}
	source := newProduct(g, o)
	as, bs := r.panels(g.M, g.N, g.K)
	x := source
	x.a, x.b = as.operand(scratch.Sub(0, as.size()), g.M), bs.operand(scratch.Sub(as.size(), bs.size()), g.N)
	x.alpha, x.beta = scalarsOf(&driver.Gemm{In: sums, Out: sums, Alpha: g.Alpha, Beta: g.Beta})
	whole, start := mask.FromStart()
	packing := layout{groups: as.count + bs.count, parts: ceilDiv(as.depth, packedPart), threads: p.threads()}
	err = launch(h, p.pack, packing, engine.Arg{}, source.arg(), number(as.depth), number(x.a.start), number(x.b.start),
		source.a.data.ReadOnly(), source.b.data.ReadOnly(), x.a.data.ReadWrite(), number(start), whole.ReadOnly())
	if err != nil {
		return err
	}
	return p.launchMasked(h, &x, mask)
}

// HasMaskedHalves reports whether a device can take [RunMaskedHalves].
func HasMaskedHalves(info *driver.Info) bool {
	r := maskedHalves(0)
	return r.Check(info, r.Types) == nil
}

// RunMaskedHalves submits some squares of a product of float16 to float32, and perhaps their neighbours.
// The operands' rows are aligned to 16 bytes. Unless slice is zero, the matrix units add up only so
// many steps of k at a time, a multiple of 64, and those sums are added in ordinary arithmetic.
func RunMaskedHalves(h *engine.Handle, g *driver.Gemm, o *engine.Operands, mask engine.View, slice int) error {
	p, err := maskedHalves(slice).load(h)
	if err != nil {
		return err
	}
	x := newProduct(g, o)
	return p.launchMasked(h, &x, mask)
}

func (p *program) launchMasked(h *engine.Handle, x *product, mask engine.View) error {
	whole, start := mask.FromStart()
	return launch(h, p.gemm, p.layoutOfGemm(h, x, 1), engine.Arg{}, x.arg(), x.alpha, x.beta,
		x.a.data.ReadOnly(), x.b.data.ReadOnly(), x.c.ReadWrite(), number(start), whole.ReadOnly())
}

// MaskedSources returns the programs of masked products, for trying a compiler that has no device.
func MaskedSources(language driver.Language, slice int) (sources []driver.Source) {
	for _, r := range []recipe{singlesInOrder, singlesInDoubles, maskedHalves(0), maskedHalves(slice)} {
		sources = append(sources, r.source(&driver.Info{Language: language}, language))
	}
	return sources
}
