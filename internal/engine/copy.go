package engine

import (
	"cmp"

	"github.com/accel/accel/driver"
)

type fillCommand struct {
	dst   driver.Region
	value byte
}

func (c fillCommand) run(q *queue) error { return q.driver.Fill(c.dst, c.value) }

// Fill sets every byte of dst.
func (h *Handle) Fill(dst View, value byte) error {
	if !h.valid() {
		return errNoHandle
	}
	if dst.size == 0 {
		return cmp.Or(dst.Check("dst"), h.admit(dst.writing("dst")))
	}
	return submit(h, fillCommand{dst.region(), value}, dst.writing("dst"))
}

type copyCommand struct{ dst, src driver.Region }

func (c copyCommand) run(q *queue) error { return q.driver.Copy(c.dst, c.src) }

// Copy copies between buffers whose elements have the given size. If across is set, one of them
// may belong to another device.
func (h *Handle) Copy(dst, src View, element int, across bool) error {
	if !h.valid() {
		return errNoHandle
	}
	if err := cmp.Or(dst.Check("dst"), src.Check("src")); err != nil {
		return err
	}
	if dst.size != src.size {
		return driver.ArgErrorf("dst", "it has %d elements, and src has %d", dst.size/element, src.size/element)
	}
	to, from := dst.writing("dst"), src.reading("src")
	if across && dst.lease != nil && src.lease != nil && dst.lease.d.Device != src.lease.d.Device {
		local := to
		if src.lease.d.Device == h.d.Device {
			local = from
		}
		if err := cmp.Or(h.direct(), h.admit(local)); err != nil {
			return err
		}
		return copyThroughHost(dst, src)
	}
	distance, overlap := dst.Overlap(src)
	switch {
	case overlap && distance != 0:
		return driver.ArgErrorf("dst", "it overlaps src")
	case overlap || dst.size == 0:
		return h.admit(to, from)
	}
	return submit(h, copyCommand{dst.region(), src.region()}, to, from)
}
