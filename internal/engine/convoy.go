package engine

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/cpumove"
)

const (
	parcelSize     = 256 << 10 // what a porter copies at a time
	parcelsPerTray = traySize / parcelSize
)

// convoy is a transfer through a ring of trays, counted in parcels. Porters copy between the trays
// and Go memory. Only the caller's goroutine talks to the driver, whose lock they would queue for,
// and it copies when it has nothing to say, so it never waits for a porter to wake.
type convoy struct {
	transfer
	lane    driver.Queue
	trays   []driver.Memory
	parcels int
	porters int32

	// The caller's own. All parcels before each count have got that far.
	copied, sent, arrived int
	flights               []flight

	allowed atomic.Int64 // porters may take the parcels before this
	taken   atomic.Int64
	done    []atomic.Bool // for each parcel
	helping atomic.Int32  // porters besides the caller
}

// flight is a copy on the link, of the parcels up to end.
type flight struct {
	event driver.Event
	end   int
}

func newConvoy(t transfer, lane driver.Queue, trays []driver.Memory, porters int) *convoy {
	parcels := (len(t.host)-1)/parcelSize + 1
	return &convoy{transfer: t, lane: lane, trays: trays, parcels: parcels, porters: int32(porters), done: make([]atomic.Bool, parcels)}
}

// run returns when nothing is travelling and no porter is copying, even after a failure.
func (c *convoy) run(ctx context.Context) (err error) {
	c.summon()
	for err == nil && min(c.copied, c.arrived) < c.parcels {
		if err = ctx.Err(); err == nil {
			err = c.step()
		}
	}
	if err == nil {
		return nil
	}
	for taken := int(c.taken.Swap(int64(c.parcels))); c.copied < taken; c.countCopied() {
		runtime.Gosched()
	}
	err = gravest(err, flush(c.lane, c.device.Memory))
	for _, f := range c.flights {
		err = gravest(err, f.event.Close())
	}
	return err
}

// step does the most urgent thing that can be done.
func (c *convoy) step() error {
	if len(c.flights) > 0 {
		if done, err := c.flights[0].event.Done(); err != nil {
			return err
		} else if done {
			return c.land()
		}
	}
	c.countCopied()
	ring := len(c.trays) * parcelsPerTray
	forHost, forLink := c.arrived, min(c.copied+ring, c.parcels)
	if c.upward {
		forHost, forLink = min(c.arrived+ring, c.parcels), c.copied
	}
	if c.allowed.Swap(int64(forHost)) < int64(forHost) {
		c.summon()
	}

	// Each flight costs the link as much as a parcel does, so a busy link gets long ones. They start
	// short, to give the other side work early.
	whole := min(c.sent+max(c.sent, 2), (c.sent/parcelsPerTray+1)*parcelsPerTray, c.parcels)
	switch end := min(whole, forLink); {
	case end > c.sent && (end == whole || len(c.flights) == 0):
		return c.send(end)
	case c.carry():
	case c.copied == forHost && len(c.flights) > 0:
		if err := arrival(c.flights[0].event); err != nil {
			return err
		}
		return c.land()
	default:
		runtime.Gosched()
	}
	return nil
}

func (c *convoy) countCopied() {
	for c.copied < c.parcels && c.done[c.copied].Load() {
		c.copied++
	}
}

// span returns some parcels of one tray, and their place on it.
func (c *convoy) span(first, end int) (transfer, driver.Region) {
	part := c.part(first*parcelSize, (end-first)*parcelSize)
	return part, driver.Region{Memory: c.trays[first/parcelsPerTray%len(c.trays)], Offset: first % parcelsPerTray * parcelSize, Size: len(part.host)}
}

func (c *convoy) send(end int) error {
	part, dst := c.span(c.sent, end)
	src := part.device
	if c.upward {
		dst, src = src, dst
	}
	if err := c.lane.Copy(dst, src); err != nil {
		return err
	}
	event, err := c.lane.Mark(false)
	if err == nil {
		c.sent, c.flights = end, append(c.flights, flight{event, end})
	}
	return err
}

// land ends the oldest flight, which has arrived.
func (c *convoy) land() error {
	oldest := c.flights[0]
	c.arrived, c.flights = oldest.end, c.flights[1:]
	return oldest.event.Close()
}

// summon replaces the porters that have left, unless there is nothing for them.
func (c *convoy) summon() {
	for range min(int64(c.porters-1-c.helping.Load()), int64(c.parcels)-c.taken.Load()) {
		c.helping.Add(1)
		go c.help()
	}
}

// help stays for a while after its last parcel, since waking takes longer than copying one.
func (c *convoy) help() {
	defer c.helping.Add(-1)
	for last := time.Now(); c.taken.Load() < int64(c.parcels) && time.Since(last) < spinTime; runtime.Gosched() {
		for c.carry() {
			last = time.Now()
		}
	}
}

// carry copies the next parcel, and reports whether there was one to take.
func (c *convoy) carry() bool {
	for next := c.taken.Load(); next < c.allowed.Load(); next = c.taken.Load() {
		if c.taken.CompareAndSwap(next, next+1) {
			part, tray := c.span(int(next), int(next)+1)
			if c.upward {
				cpumove.PastCaches(tray.Bytes(), part.host) // a device reads from the cores' caches at a quarter of the speed
			} else {
				copy(part.host, tray.Bytes())
			}
			c.done[next].Store(true)
			return true
		}
	}
	return false
}

// arrival polls for as long as a flight takes, since the driver's sleep would take longer.
func arrival(e driver.Event) error {
	for start := time.Now(); time.Since(start) < 2*spinTime; runtime.Gosched() {
		if done, err := e.Done(); done || err != nil {
			return err
		}
	}
	return e.Wait()
}
