package owngemm

import (
	"cmp"
	_ "embed"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

//go:embed kernels/combine.h
var combineText string

const (
	// A shorter part would not repay the second launch, and one thread adds up all the parts.
	shortestPart, mostParts = 1024, 128
	// partUnit is a multiple of every depth, so that a part starts a stage.
	partUnit = 64
)

// partsOfK returns how many groups should share each tile of C, so that a small C with a long k
// fills the device. It depends only on the shape and the device, and so do the result's bits.
func (p *program) partsOfK(info *driver.Info, x *product) int {
	units, tiles := info.Limits.ComputeUnits, p.tiles(x)
	if 2*tiles > units {
		return 1
	}
	const mostGroupsPerUnit = 4
	groupsPerUnit := min(info.Limits.SharedMemory/max(p.sharedBytes(p.types), 1), mostGroupsPerUnit)
	return max(min(units*groupsPerUnit/tiles, x.k/shortestPart, mostParts, info.Limits.Groups[1]), 1)
}

// multiplySplit leaves the sums of each part of k in scratch memory, and then adds them into C.
func (p *program) multiplySplit(h *engine.Handle, x product, parts int) error {
	sum := p.types.sum()
	summing, err := load(h, Types{p.types.In, sum}, p.Config)
	if err != nil {
		return err
	}
	plain := unstaged(Direct, 1, min(p.threads(), 64), 1, 1, 1, 1)
	combine, err := loadCombine(h, p.types, plain)
	if err != nil {
		return err
	}
	x.partK, x.partStep = ceilDiv(x.k, parts*partUnit)*partUnit, x.a.lines*x.b.lines
	parts = ceilDiv(x.k, x.partK)
	return withScratch(h, parts*x.partStep*sum.Size(), func(scratch engine.View) error {
		sums, offset := scratch.FromStart()
		partial := x
		partial.c, partial.cStart, partial.rowStep, partial.colStep = sums, offset/sum.Size(), x.b.lines, 1
		partial.alpha, partial.beta = scalarsOf(&driver.Gemm{In: p.types.In, Out: sum, Alpha: 1})
		if err := summing.launchGemm(h, &partial, parts); err != nil {
			return err
		}
		return launch(h, combine, plain.layoutOf(x.partStep), engine.Arg{}, x.arg(),
			x.alpha, x.beta, number(partial.cStart), sums.ReadOnly(), x.c.ReadWrite())
	})
}

// loadCombine compiles the kernel that adds the parts, which few programs need, beside a plain product.
func loadCombine(h *engine.Handle, t Types, plain Config) (*engine.Kernel, error) {
	type key struct {
		Types
		Config
	}
	return engine.Builtin(h, key{t, plain}, func() (*engine.Kernel, error) {
		code, err := h.CompileOwn(func(language driver.Language) driver.Source {
			source := plain.source(&h.DeviceOf().Info, language, t)
			source.Text += combineText
			return source
		})
		if err != nil {
			return nil, err
		}
		combine, err := kernelOf(code, "combine", plain.threads())
		if err != nil {
			return nil, cmp.Or(code.Close(), err)
		}
		return combine, nil
	})
}
