package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRangesCoverEachNumberOnce(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	for _, c := range []struct{ n, most, calls int }{{0, 9, 1}, {101, 0, 1}, {101, 3, 3}, {2, 9, 2}, {101, 9, 4}} {
		var calls atomic.Int64
		times := make([]atomic.Int64, c.n)
		Ranges(c.n, c.most, func(lo, hi int) {
			calls.Add(1)
			for i := lo; i < hi; i++ {
				times[i].Add(1)
			}
		})
		assert.EqualValues(t, c.calls, calls.Load(), c)
		for i := range times {
			assert.EqualValues(t, 1, times[i].Load(), c)
		}
	}
}
