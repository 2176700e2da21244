package cpugemm

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var (
	jobs       = sync.Pool{New: func() any { return new(job) }}
	workspaces = sync.Pool{New: func() any { return new(workspace) }}

	// offered is the job that idle workers join. They are shared by all callers, so that many
	// callers do not start many times GOMAXPROCS goroutines.
	offered atomic.Pointer[job]
	workers atomic.Int64
)

// A job is a problem being computed. Jobs are reused, and a worker may still hold one that has
// finished, so it reads the problem only after it has claimed a block.
type job struct {
	problem
	workspace workspace // the caller's

	unclaimed  atomic.Int64
	unfinished atomic.Int64
	// running is unlocked by whoever finishes the last block. A WaitGroup or a channel would be
	// tied to a testing/synctest bubble, which a shared worker may be outside.
	running sync.Mutex
}

// run computes blocks on the calling goroutine too, so it never depends on a worker coming.
func (j *job) run() {
	blocks := j.rowParts * j.colParts
	if blocks == 1 {
		j.workspace.compute(&j.problem, block{rows: j.m, cols: j.n})
		return
	}
	j.running.Lock()
	j.unfinished.Store(int64(blocks))
	j.unclaimed.Store(int64(blocks))
	for j.unclaimed.Load() > 0 {
		j.recruit(min(j.threads, blocks) - 1) // each time, since another job may have had the workers
		j.computeNext(&j.workspace)
	}
	offered.CompareAndSwap(j, nil)
	poll(func() bool { return j.unfinished.Load() == 0 })
	j.running.Lock()
	defer j.running.Unlock()
}

func (j *job) recruit(wanted int) {
	if wanted == 0 {
		return
	}
	offered.Store(j)
	for n := workers.Load(); n < int64(wanted); n = workers.Load() {
		if workers.CompareAndSwap(n, n+1) {
			go work()
		}
	}
}

func (j *job) computeNext(w *workspace) {
	if left := int(j.unclaimed.Add(-1)); left >= 0 {
		w.compute(&j.problem, j.block(j.rowParts*j.colParts-1-left))
		if j.unfinished.Add(-1) == 0 {
			j.running.Unlock()
		}
	}
}

// work helps with whatever is offered, and ends when nothing has been for a while.
func work() {
	w := workspaces.Get().(*workspace)
	var j *job
	for poll(func() bool { j = offered.Load(); return j != nil && j.unclaimed.Load() > 0 }) {
		j.computeNext(w)
	}
	workspaces.Put(w)
	workers.Add(-1)
}

// poll reports whether ready became true within about a millisecond. Waking a thread takes
// about as long as a product of middling size, and products tend to come in runs.
func poll(ready func() bool) bool {
	const yields, pollsPerYield = 192, 4096
	for range yields {
		for range pollsPerYield {
			if ready() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}
