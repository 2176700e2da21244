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
	type key struct {
		Types
		Config
	}
	return engine.Builtin(h, key{t, c}, func() (*program, error) {
		info := &h.DeviceOf().Info
		if err := c.Check(info, t); err != nil {
			return nil, err
		}
		code, err := h.Compile(c.source(info, t))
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

// launch runs a kernel whose first argument, which it sets, is the number of its first group.
func launch(h *engine.Handle, k *engine.Kernel, groups, threads int, args ...engine.Arg) error {
	most := min(h.DeviceOf().Info.Limits.Groups[0], maxLaunchThreads/threads)
	for first, count := 0, 0; first < groups; first += count {
		count = min(groups-first, most)
		var grid engine.Grid
		grid.SetGroups(count)
		grid.SetGroupThreads(threads)
		args[0] = engine.Value(int64(first))
		if err := k.Launch(h, &grid, args); err != nil {
			return err
		}
	}
	return nil
}

func (p *program) multiply(h *engine.Handle, x *product) error {
	tile := p.tile()
	groups := ceilDiv(x.a.lines, tile.rows) * ceilDiv(x.b.lines, tile.cols)
	// Where k is 0 the operands are empty, and not every runtime takes an empty buffer.
	a, b := x.a.data, x.b.data
	if x.k == 0 {
		a, b = x.c, x.c
	}
	return launch(h, p.gemm, groups, p.threads(), engine.Arg{}, x.arg(), x.alpha, x.beta, a.ReadOnly(), b.ReadOnly(), x.c.ReadWrite())
}

func ceilDiv(n, d int) int { return n/d + min(n%d, 1) }
