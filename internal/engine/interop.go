package engine

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/accel/accel/driver"
)

// Lend calls f with the vendor's own form of the queue and the buffers.
func (h *Handle) Lend(buffers []Arg, f func(driver.Native) error) error {
	uses, err := appendUses(nil, "buffers", buffers)
	if err = cmp.Or(h.direct(), err); err != nil {
		return err
	}
	if len(uses) != len(buffers) {
		return driver.ArgErrorf("buffers", "only buffers can be lent, not values")
	}
	lender, ok := h.q.driver.(driver.Lender)
	if !ok {
		return driver.Errorf(driver.ErrUnsupported, "%s lends no native objects", h.d.Filter)
	}
	regions := make([]driver.Region, len(buffers))
	for i := range buffers {
		regions[i] = buffers[i].region()
	}
	var failed error // kept apart, so that another device's loss is not taken for this one's
	err = h.ordered(uses, func() error {
		if !h.d.synchronous {
			defer h.d.openLoan(h.q, uses)()
		}
		return lender.Lend(regions, func(native driver.Native) error {
			failed = f(native)
			return nil
		})
	})
	return cmp.Or(err, failed)
}

// openLoan orders the calls that a borrower makes after the work that it has put on q so far.
// The end of the call replaces these stamps.
func (d *instance) openLoan(q *queue, uses []use) (closeLoan func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	q.loans++
	for _, u := range uses {
		if u.lease == nil {
			continue
		}
		r := u.lease.resource
		r.stampLocked(q, u.write)
		s := &r.stamps[slices.IndexFunc(r.stamps, func(s stamp) bool { return s.q == q })]
		if s.used = uncounted; u.write {
			s.written = uncounted
		}
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		q.loans--
	}
}

// Wrap returns a buffer of n elements in memory that other code owns.
func Wrap[T any](h *Handle, foreign driver.Foreign, n int) (View, error) {
	size, err := sizeOf[T](h, n)
	if err != nil {
		return View{}, err
	}
	d := h.d
	wrapper, ok := d.context.(driver.Wrapper)
	switch {
	case !ok:
		return View{}, driver.Errorf(driver.ErrUnsupported, "%s cannot wrap foreign memory", d.Filter)
	case foreign == nil || foreign.Backend() != d.Backend:
		return View{}, driver.ArgErrorf("memory", "a %T is not memory of %s", foreign, d.Filter)
	case size == 0:
		return Alloc[T](h, 0, false)
	}
	var v View
	err = d.do(h, nil, func() error {
		align := reflect.TypeFor[T]().Align()
		memory, err := wrapper.Wrap(foreign, size, align)
		if err == nil {
			v = View{size: size, lease: d.adopt(&resource{memory: memory, destroy: memory.Free, align: align})}
		}
		return err
	})
	return v, err
}
