// Package ranks runs collectives among the goroutines of one process, on host memory.
package ranks

import (
	"fmt"
	"slices"
	"sync"

	"github.com/accel/accel/driver"
)

// group is where the ranks meet. A rank never returns while another may touch its memory.
type group struct {
	size int

	mu      sync.Mutex
	changed sync.Cond
	failure error
	left    []bool
	forming *round
	offers  []*offer      // by sender
	awaited []func() bool // what each rank is waiting for, or nil
}

// round is one collective of all the ranks.
type round struct {
	calls   []*driver.Collective
	arrived int
	working sync.WaitGroup
}

type member struct {
	*group
	rank int
}

// New returns the ranks of a new group. They take regions of host memory and no queue, finish each
// collective inside Submit, and need no Dst where a reduction leaves no result.
func New(size int) []driver.Communicator {
	g := &group{size: size, left: make([]bool, size), offers: make([]*offer, size), awaited: make([]func() bool, size)}
	g.changed.L = &g.mu
	members := make([]driver.Communicator, size)
	for rank := range members {
		members[rank] = member{g, rank}
	}
	return members
}

// Err has nothing to add to what Submit returns.
func (member) Err() error { return nil }

func (m member) Abort() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.failLocked("rank %d has given up", m.rank)
	return nil
}

func (m member) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.left[m.rank] = true
	m.changed.Broadcast()
	return nil
}

func (g *group) failLocked(format string, args ...any) {
	if g.failure == nil {
		g.failure = driver.Errorf(driver.ErrGroupBroken, format, args...)
		g.changed.Broadcast()
	}
}

// awaitLocked waits until done, or until the group fails or a rank that is needed leaves.
func (m member) awaitLocked(done func() bool, needed func(rank int) bool) error {
	m.awaited[m.rank] = done
	defer func() { m.awaited[m.rank] = nil }()
	for !done() {
		for rank, left := range m.left {
			if left && needed(rank) {
				m.failLocked("rank %d has left the group", rank)
			}
		}
		if m.deadlockedLocked() {
			m.failLocked("every rank is waiting for another: their calls differ, or they all send and must use Exchange")
		}
		if m.failure != nil {
			return m.failure
		}
		m.changed.Wait()
	}
	return nil
}

// deadlockedLocked reports whether no rank can go on, since each takes one call at a time.
func (g *group) deadlockedLocked() bool {
	for rank, done := range g.awaited {
		if !g.left[rank] && (done == nil || done()) {
			return false
		}
	}
	return true
}

func (m member) Submit(_ driver.Queue, c *driver.Collective) error {
	if c.Kind == driver.CollectiveExchange {
		return m.exchange(c)
	}
	r, err := m.meet(c)
	if err != nil {
		return err
	}
	m.doShare(r.calls)
	r.working.Done()
	r.working.Wait()
	return nil
}

func (m member) meet(c *driver.Collective) (*round, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forming == nil {
		m.forming = &round{calls: make([]*driver.Collective, m.size)}
		m.forming.working.Add(m.size)
	}
	r := m.forming
	if other := slices.IndexFunc(r.calls, func(o *driver.Collective) bool { return o != nil }); other >= 0 {
		if theirs := r.calls[other]; signatureOf(theirs) != signatureOf(c) {
			m.failLocked("rank %d called %v, and rank %d called %v", other, signatureOf(theirs), m.rank, signatureOf(c))
		}
	}
	if m.failure != nil {
		return nil, m.failure
	}
	r.calls[m.rank] = c
	if r.arrived++; r.arrived == m.size {
		m.forming = nil
		m.changed.Broadcast()
	}
	return r, m.awaitLocked(func() bool { return r.arrived == m.size }, func(int) bool { return true })
}

// signature is what the calls of all ranks must agree on.
type signature struct {
	kind        driver.CollectiveKind
	element     driver.ElementType
	combiner    driver.Combiner
	count, root int
}

func signatureOf(c *driver.Collective) signature {
	return signature{c.Kind, c.Type, c.Combiner, c.Count, c.Root}
}

func (s signature) String() string {
	return fmt.Sprintf("%v (%d × %v, %v, root %d)", s.kind, s.count, s.element, s.combiner, s.root)
}

// doShare writes memory that no other rank touches in this round.
func (m member) doShare(calls []*driver.Collective) {
	c := calls[m.rank]
	dst, size := c.Dst.Bytes(), c.Count*c.Type.Size()
	var dsts, srcs [][]byte
	switch c.Kind {
	case driver.CollectiveAllReduce, driver.CollectiveReduce:
		share := (c.Count + m.size - 1) / m.size * c.Type.Size()
		lo := min(m.rank*share, size)
		hi := lo + min(share, size-lo)
		for rank, call := range calls {
			srcs = append(srcs, call.Src.Bytes()[lo:hi])
			if c.Kind == driver.CollectiveAllReduce || rank == c.Root {
				dsts = append(dsts, call.Dst.Bytes()[lo:hi])
			}
		}
		reduce(c.Type, c.Combiner, dsts, srcs)
	case driver.CollectiveReduceScatter:
		for _, call := range calls {
			srcs = append(srcs, Block(call.Src.Bytes(), m.rank, size))
		}
		reduce(c.Type, c.Combiner, [][]byte{dst}, srcs)
	case driver.CollectiveBroadcast:
		if m.rank != c.Root {
			move(dst, calls[c.Root].Src.Bytes())
		}
	case driver.CollectiveAllGather:
		for rank, call := range calls {
			move(Block(dst, rank, size), call.Src.Bytes())
		}
	case driver.CollectiveAllToAll:
		for rank, call := range calls {
			move(Block(dst, rank, size), Block(call.Src.Bytes(), m.rank, size))
		}
	}
}

// Block returns the ith of the blocks of the given size.
func Block(memory []byte, i, size int) []byte { return memory[i*size:][:size] }
