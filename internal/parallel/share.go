package parallel

import (
	"sync"
	"sync/atomic"
)

// Pieces hands out the numbers of pieces of work, each once.
type Pieces struct {
	count  int
	taken  atomic.Int64
	others sync.WaitGroup
}

// All yields pieces until none is left, so that a slow goroutine takes fewer.
func (p *Pieces) All(yield func(piece int) bool) {
	for {
		if piece := int(p.taken.Add(1)) - 1; piece >= p.count || !yield(piece) {
			return
		}
	}
}

// Share calls work on the caller's goroutine and on others, and waits for them all. There are no
// more calls than most, count or GOMAXPROCS, but at least one.
func Share(count, most int, work func(*Pieces)) {
	p := &Pieces{count: count}
	for range goroutinesFor(count, most) - 1 {
		p.others.Go(func() { work(p) })
	}
	work(p)
	p.others.Wait()
}
