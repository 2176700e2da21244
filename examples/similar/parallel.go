package main

import (
	"runtime"
	"sync"
	"sync/atomic"
)

var workers = runtime.GOMAXPROCS(0)

// inParallel calls f for each i below n. The calls of one worker come one at a time, in order.
func inParallel(n int, f func(worker, i int)) {
	var (
		taken atomic.Int64
		group sync.WaitGroup
	)
	for worker := range min(workers, n) {
		group.Go(func() {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				f(worker, i)
			}
		})
	}
	group.Wait()
}
