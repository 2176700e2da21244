package accel

import "github.com/accel/accel/internal/engine"

// Graph is recorded work that can be replayed many times, at less cost than the calls.
type Graph engine.Graph

// Record captures the work that f submits to rec, and runs none of it. Calls on other handles,
// and the methods of buffers, take effect at once as usual.
//
// Values are captured as they are now, and buffers by reference. Alloc on rec allocates once and
// zeroes at each replay. Calls that wait, or that take Go memory, are refused on rec, and so is
// every call once f has returned.
func (h *Handle) Record(f func(rec *Handle) error) (*Graph, error) {
	var record func(*engine.Handle) error
	if f != nil {
		record = func(rec *engine.Handle) error { return f((*Handle)(rec)) }
	}
	g, err := h.engine().Record(record)
	return (*Graph)(g), h.engine().Annotate("Record", err)
}

// Replay submits the recorded work to h, which is any handle of the same device. It is ordered
// as the calls would be, and gives ErrClosed if anything that it uses has been freed or closed.
func (g *Graph) Replay(h *Handle) error {
	return h.engine().Annotate("Replay", (*engine.Graph)(g).Replay(h.engine()))
}

// Close releases the graph. Replays that have been submitted still run.
func (g *Graph) Close() error { return (*engine.Graph)(g).Close() }
