package ranks

import "github.com/accel/accel/driver"

// offer is a message that waits in its sender's memory.
type offer struct {
	to              int
	data            []byte
	copying, copied bool
}

func (m member) exchange(c *driver.Collective) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure != nil {
		return m.failure
	}
	sent := &offer{to: c.To, data: c.Src.Bytes(), copied: c.Src.Size == 0}
	m.offers[m.rank] = sent
	m.changed.Broadcast()
	defer func() {
		for m.offers[m.rank] = nil; sent.copying; {
			m.changed.Wait()
		}
	}()
	if c.Dst.Size > 0 {
		if err := m.receiveLocked(c.Dst.Bytes(), c.From); err != nil {
			return err
		}
	}
	return m.awaitLocked(func() bool { return sent.copied }, func(rank int) bool { return rank == c.To })
}

func (m member) receiveLocked(dst []byte, from int) error {
	var o *offer
	err := m.awaitLocked(func() bool {
		o = m.offers[from]
		return o != nil && o.to == m.rank && !o.copied
	}, func(rank int) bool { return rank == from })
	if err != nil {
		return err
	}
	if len(o.data) != len(dst) {
		m.failLocked("rank %d sent %d bytes, and rank %d expected %d", from, len(o.data), m.rank, len(dst))
		return m.failure
	}
	o.copying = true
	m.mu.Unlock()
	move(dst, o.data)
	m.mu.Lock()
	o.copying, o.copied = false, true
	m.changed.Broadcast()
	return nil
}
