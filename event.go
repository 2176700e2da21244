package accel

import (
	"context"
	"time"

	"github.com/accel/accel/internal/engine"
)

// Event is a point in a handle's queue. It is for timing and for waiting on part of the work;
// buffers are ordered without it.
type Event engine.Event

func (e *Event) engine() *engine.Event { return (*engine.Event)(e) }

// Mark returns an event that is reached when the work submitted so far has finished.
func (h *Handle) Mark() (*Event, error) {
	e, err := h.engine().Mark()
	return (*Event)(e), h.engine().Annotate("Mark", err)
}

// Await makes the handle's later work wait for an event of the same device. It does not block.
func (h *Handle) Await(event *Event) error {
	return h.engine().Annotate("Await", h.engine().Await(event.engine()))
}

// Done reports, without waiting, whether the event has been reached.
func (e *Event) Done() (bool, error) {
	done, err := e.engine().Done()
	return done, e.engine().Annotate("Event.Done", err)
}

// Wait waits for the event. A cancelled context ends the wait, not the work.
func (e *Event) Wait(ctx context.Context) error {
	return e.engine().Annotate("Event.Wait", e.engine().Wait(ctx))
}

// Since waits for both events, and returns the time from start to e by the device's clock.
func (e *Event) Since(start *Event) (time.Duration, error) {
	elapsed, err := e.engine().Since(start.engine())
	return elapsed, e.engine().Annotate("Event.Since", err)
}

// Close releases the event sooner than the garbage collector would.
func (e *Event) Close() error { return e.engine().Annotate("Event.Close", e.engine().Close()) }
