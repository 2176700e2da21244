package engine

import (
	"cmp"
	"context"
	"runtime"

	"github.com/accel/accel/driver"
)

// A driver passes Go memory through pinned memory on one thread, at a fraction of the link's speed.
// Porters do that on many. Each brings a tray of pinned memory.
const (
	mostPorters = 16 // for a device, whose staging memory is therefore 64 MiB
	traySize    = 4 << 20
	// mostLoading fill trays as fast as the link empties them. More would slow the device's reads.
	mostLoading = 8
	// leastStaged is where waking the porters starts to pay.
	leastStaged = 4 << 20
	// bytesPerPorter take about as long to copy plainly as a tray takes to pin. A device gains a
	// porter each time so much has been moved, so a program that moves little pins nothing.
	bytesPerPorter = 16 << 20
)

// staging is a device's count of its porters, whose memory comes from the pinned pool.
type staging struct {
	busy    int
	moved   int64
	account account
}

// hire returns how many porters a transfer may have: none, or enough to beat the driver's one.
func (d *instance) hire(size int) int {
	cores := runtime.GOMAXPROCS(0)
	d.mu.Lock()
	defer d.mu.Unlock()
	s := &d.staging
	earned := int(min((s.moved+int64(size))/bytesPerPorter, mostPorters))
	porters := min(min(earned, cores)-s.busy, size/(2*parcelSize))
	if porters < 2 {
		return 0
	}
	s.busy += porters
	return porters
}

// dismiss ends a transfer, or part of one, that has moved size bytes with so many porters.
func (d *instance) dismiss(porters, size int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.staging.busy -= porters
	d.staging.moved += int64(size)
}

// stage moves t with porters. It reports false, having moved nothing, if there are none or no memory
// could be pinned.
func (d *instance) stage(ctx context.Context, lane driver.Queue, t transfer, porters int) (moved bool, err error) {
	var trays []driver.Memory
	for len(trays) < porters && len(trays)*traySize < len(t.host) {
		pinned, failure := d.pin()
		if failure != nil {
			return false, failure
		} else if pinned == nil {
			break
		}
		defer func() { err = gravest(err, pinned.end()) }()
		trays = append(trays, pinned.resource.memory)
	}
	if len(trays) == 0 {
		return false, nil
	}
	if t.upward {
		porters = min(porters, mostLoading)
	}
	return true, newConvoy(t, lane, trays, porters).run(ctx)
}

// gravest returns the loss of the device, which must not go unnoticed, or else the first error.
func gravest(errs ...error) error {
	for _, err := range errs {
		if driver.StatusOf(err) == driver.ErrDeviceLost {
			return err
		}
	}
	return cmp.Or(errs...)
}

// pin returns a tray, or nil if there is none to be had at once. Runtimes refuse to pin
// under many codes, and the driver's own copy may still work.
func (d *instance) pin() (*lease, error) {
	pinned, err := d.pinned.obtain(&d.staging.account, traySize, traySize, nil)
	if driver.StatusOf(err) == driver.ErrDeviceLost {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // see above
	}
	d.mu.Lock()
	ready := pinned.resource.readyLocked(nil)
	d.mu.Unlock()
	if !ready { // the pool had only blocks that other work is still using
		return nil, pinned.end()
	}
	return pinned, nil
}
