package owngemm

import (
	"cmp"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// program is a configuration compiled for a device.
type program struct {
	Config
	types      Types
	gemm, pack *engine.Kernel // Direct has no pack
}

// load compiles a configuration, once for each device.
func load(h *engine.Handle, t Types, c Config) (*program, error) {
	return recipe{Types: t, Config: c}.load(h)
}

func (r recipe) load(h *engine.Handle) (*program, error) {
	c, t := r.Config, r.Types
	return engine.Builtin(h, r, func() (*program, error) {
		info := &h.DeviceOf().Info
		if err := c.Check(info, t); err != nil {
			return nil, err
		}
		code, err := h.CompileOwn(func(language driver.Language) driver.Source { return r.source(info, language) })
		if err != nil {
			return nil, err
		}
		p := &program{Config: c, types: t}
		p.gemm, err = kernelOf(code, "gemm", c.threads())
		if err == nil && c.Variant != Direct {
			p.pack, err = kernelOf(code, "pack", c.threads())
		}
		if err != nil {
			return nil, cmp.Or(code.Close(), err)
		}
		return p, nil
	})
}

func kernelOf(code *engine.Program, name string, threads int) (*engine.Kernel, error) {
	k, err := code.Kernel(name)
	if err == nil && k.Info().GroupThreads < threads {
		return nil, driver.Errorf(driver.ErrUnsupported, "its groups have %d threads, and the compiled kernel takes %d", threads, k.Info().GroupThreads)
	}
	return k, err
}

// maxLaunchThreads keeps a launch within runtimes that count threads in 32 bits.
const maxLaunchThreads = 1 << 30

// layout is a launch's groups, parts of k, threads in a group and bytes of shared memory.
type layout struct{ groups, parts, threads, shared int }

// layoutOf covers so many threads.
func (c Config) layoutOf(threads int) layout {
	return layout{groups: ceilDiv(threads, c.threads()), parts: 1, threads: c.threads()}
}

// launch runs a kernel whose first argument, which it sets, is the number of its first group.
func launch(h *engine.Handle, k *engine.Kernel, l layout, args ...engine.Arg) error {
	most := min(h.DeviceOf().Info.Limits.Groups[0], maxLaunchThreads/l.threads)
	for first, count := 0, 0; first < l.groups; first += count {
		count = min(l.groups-first, most)
		var grid engine.Grid
		grid.SetGroups(count, l.parts)
		grid.SetGroupThreads(l.threads)
		grid.SetShared(l.shared)
		args[0] = number(first)
		if err := k.Launch(h, &grid, args); err != nil {
			return err
		}
	}
	return nil
}

func (c Config) tiles(x *product) int {
	return ceilDiv(x.a.lines, c.tile().rows) * ceilDiv(x.b.lines, c.tile().cols)
}

// multiply takes operands that the kernel can read as they are.
func (p *program) multiply(h *engine.Handle, x *product) error {
	if parts := p.partsOfK(&h.DeviceOf().Info, x); parts > 1 {
		if err := p.multiplySplit(h, *x, parts); err != errNoRoom { //nolint:errorlint // never wrapped
			return err
		}
	}
	return p.launchGemm(h, x, 1)
}

func (p *program) launchGemm(h *engine.Handle, x *product, parts int) error {
	// Where k is 0 the operands are empty, and not every runtime takes an empty buffer.
	a, b := x.a.data, x.b.data
	if x.k == 0 {
		a, b = x.c, x.c
	}
	return launch(h, p.gemm, p.layoutOfGemm(h, x, parts), engine.Arg{}, x.arg(), x.alpha, x.beta, a.ReadOnly(), b.ReadOnly(), x.c.ReadWrite())
}

func (p *program) layoutOfGemm(h *engine.Handle, x *product, parts int) layout {
	return layout{p.tiles(x), parts, p.threads(), p.launchShared(&h.DeviceOf().Info, p.types)}
}

// number returns an index_t.
func number(n int) engine.Arg { return engine.Value(int64(n)) }

func ceilDiv(n, d int) int { return n/d + min(n%d, 1) }
