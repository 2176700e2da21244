// Package parallel shares work among goroutines.
package parallel

import (
	"runtime"
	"sync"
)

// Ranges calls f, side by side, on ranges that cover 0 to n, and waits for them all. The caller's
// own goroutine takes the last. It suits work of even cost. There are no more ranges than most, n
// or GOMAXPROCS, but at least one.
func Ranges(n, most int, f func(lo, hi int)) {
	var others sync.WaitGroup
	parts := goroutinesFor(n, most)
	each := n / parts
	for i := range parts - 1 {
		others.Go(func() { f(i*each, (i+1)*each) })
	}
	f((parts-1)*each, n)
	others.Wait()
}

func goroutinesFor(count, most int) int {
	if most = min(most, count); most > 1 {
		return min(most, runtime.GOMAXPROCS(0))
	}
	return 1
}
