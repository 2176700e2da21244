package owngemm

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// errNoRoom means that nothing was submitted, for want of scratch memory.
var errNoRoom = driver.Errorf(driver.ErrOutOfMemory, "there is no room to pack the operands")

// scratchLimit is the most bytes that one operand is packed into. A larger one is taken in parts.
func scratchLimit(info *driver.Info) int {
	return int(min(256<<20, info.Memory/32, info.Limits.Allocation/2))
}

// panels is the packed form of an operand, with its lines and k padded.
type panels struct{ count, lines, depth, element int }

func (c Config) panelsOf(t Types, lines, width, k int) panels {
	unit := 1
	if c.staged() {
		unit = c.Depth
	}
	return panels{ceilDiv(lines, width), width, ceilDiv(k, unit) * unit, t.In.Size()}
}

// within drops panels until the rest fit in limit bytes.
func (s panels) within(limit int) panels {
	if most := limit / s.element / s.lines / s.depth; s.count > most {
		s.count = min(most, ceilDiv(s.count, ceilDiv(s.count, max(most, 1)))) // in equal parts
	}
	return s
}

// size is a multiple of a cache line, so that what follows is aligned too.
func (s panels) size() int { return ceilDiv(s.count*s.lines*s.depth*s.element, 128) * 128 }

// operand describes so many lines packed in data.
func (s panels) operand(data engine.View, lines int) operand {
	whole, offset := data.FromStart()
	return operand{whole, offset / s.element, lines, 1, s.lines, s.lines, s.lines * s.depth}
}

// packInto copies x's operands to a and b, which share an allocation. One with no lines is left out.
func (p *program) packInto(h *engine.Handle, x product, a, b operand, depth int) error {
	threads := func(to operand) int {
		if to.lines == 0 {
			return 0
		}
		pieces := ceilDiv(to.lines, to.panelLines) * ceilDiv(depth, p.types.packDepth())
		if p.staged() {
			return pieces * to.panelLines
		}
		return pieces
	}
	// An operand that is left out still needs a buffer.
	to := b.data
	if a.lines == 0 {
		x.a = x.b
	} else if b.lines == 0 {
		x.b, to = operand{data: x.a.data}, a.data
	}
	return launch(h, p.pack, p.layoutOf(threads(a)+threads(b)), engine.Arg{}, x.arg(),
		number(depth), number(threads(a)), number(a.start), number(b.start), x.a.data.ReadOnly(), x.b.data.ReadOnly(), to.ReadWrite())
}

// readsInPlace reports whether a kernel that would take x packed can copy it in chunks as it is.
func (p *program) readsInPlace(x operand) bool {
	elements := chunk / p.types.In.Size()
	return p.Warpgroups && x.data.Aligned(chunk) && x.start%elements == 0 && max(x.lineStep, x.kStep)%elements == 0
}

// withScratch is [engine.Handle.WithScratch], but gives errNoRoom when there is none.
func withScratch(h *engine.Handle, size int, f func(engine.View) error) error {
	lent := false
	err := h.WithScratch(size, func(scratch engine.View) error {
		lent = true
		return f(scratch)
	})
	if !lent && driver.StatusOf(err) == driver.ErrOutOfMemory {
		return errNoRoom
	}
	return err
}

// run packs what the variant calls for and is not packed yet, and multiplies.
func (p *program) run(h *engine.Handle, x *product, limit int) error {
	packsA := p.Variant == Packed && !p.readsInPlace(x.a)
	packsB := p.Variant != Direct && x.b.panelLines == 0 && !p.readsInPlace(x.b)
	if x.k == 0 || !packsA && !packsB {
		return p.multiply(h, x)
	}
	var as, bs panels
	step := sides{x.a.lines, x.b.lines}
	if packsA {
		as = p.panelsOf(p.types, x.a.lines, p.panel().rows, x.k).within(limit)
		step.rows = as.count * as.lines
	}
	if packsB {
		bs = p.panelsOf(p.types, x.b.lines, p.panel().cols, x.k).within(limit)
		step.cols = bs.count * bs.lines
	}
	if step.rows == 0 || step.cols == 0 {
		return errNoRoom
	}
	return withScratch(h, as.size()+bs.size(), func(scratch engine.View) error {
		for col := 0; col < x.b.lines; col += step.cols {
			for row := 0; row < x.a.lines; row += step.rows {
				part := *x
				part.a, part.b = x.a.part(row, step.rows), x.b.part(col, step.cols)
				part.cStart += row*x.rowStep + col*x.colStep
				source := part
				var a, b operand // what is to be packed now
				if packsA {
					part.a = as.operand(scratch.Sub(0, as.size()), part.a.lines)
					a = part.a
				}
				if packsB {
					if part.b = bs.operand(scratch.Sub(as.size(), bs.size()), part.b.lines); row == 0 {
						b = part.b
					}
				}
				if err := p.packInto(h, source, a, b, max(as.depth, bs.depth)); err != nil {
					return err
				}
				if err := p.multiply(h, &part); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
