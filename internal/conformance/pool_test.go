package conformance

import (
	"math"
	"runtime"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel"
)

var poolCases = []testCase{
	{"AllocNeverShowsEarlierContents", testZeroing},
	{"Statistics", testStatistics},
	{"Exhaustion", testExhaustion},
	{"MemoryLimit", testMemoryLimit},
	{"ForgottenBuffersAreReclaimed", testForgotten},
	{"ThePoolKeepsToTheLimit", testPoolBound},
}

// hugeSize is 1 PiB, or as near as an int gets.
const hugeSize = min(1<<50, math.MaxInt)

func testZeroing(s *suite) {
	fork := s.fork()
	for _, n := range []int{1, 1000, 1 << 20} {
		for _, h := range []*accel.Handle{s.h, fork, s.h} {
			b := alloc[byte](s, h, n)
			holds(s, b, 0)
			s.ok(accel.Memset(h, b, 0xa5))
			s.ok(b.Free())
		}
	}
}

func testStatistics(s *suite) {
	s.ok(s.h.Trim())
	a, b := alloc[float32](s, s.h, 1024), alloc[byte](s, s.fork(), 1<<20)
	assert.Equal(s, accel.MemoryStats{Buffers: 2, InUse: 1<<20 + 4096, Peak: 1<<20 + 4096, Limit: s.device.Memory}, s.h.MemoryStats())
	holds(s, b, 0)
	s.ok(b.Free())
	assert.Equal(s, accel.MemoryStats{Buffers: 1, InUse: 4096, Peak: 1<<20 + 4096, Limit: s.device.Memory, Pooled: 1 << 20}, s.h.MemoryStats())

	b = alloc[byte](s, s.h, 1<<20-100)
	assert.Zero(s, s.h.MemoryStats().Pooled, "a similar size reuses the block")
	s.ok(a.Free())
	s.ok(b.Free())
	s.ok(s.h.Trim())
	assert.Zero(s, s.h.MemoryStats().Pooled)
}

func testExhaustion(s *suite) {
	b := upload[int32](s, 1, 2)
	s.refused(second(accel.Alloc[byte](s.h, hugeSize)), accel.ErrOutOfMemory, "")
	assert.Equal(s, []int32{1, 2}, download(s, b))
	holds(s, alloc[int32](s, s.h, 100), 0)
}

func testMemoryLimit(s *suite) {
	const limit = 3_000_000
	s.ok(s.h.Trim())
	h := s.open(accel.MemoryLimit(limit))
	fork := s.closing(h.Fork())
	a, b := alloc[byte](s, h, limit/3), alloc[byte](s, fork, 2*limit/3)
	s.refused(second(accel.Alloc[byte](fork, 1)), accel.ErrOutOfMemory, "")
	holds(s, a, 0)
	s.ok(a.Free())
	s.ok(b.Free())

	whole := alloc[byte](s, h, limit)
	assert.Equal(s, accel.MemoryStats{Buffers: 1, InUse: limit, Peak: limit, Limit: limit}, h.MemoryStats(), "pooled blocks make way")
	holds(s, whole, 0)
}

func testForgotten(s *suite) {
	const size = 1 << 20
	h := s.open(accel.MemoryLimit(4 * size))
	kept := alloc[byte](s, h, size)
	s.ok(accel.Memset(h, kept, 7))
	view := kept.Slice(1, size) // the only reference from here on
	stale := alloc[byte](s, h, size)
	s.ok(stale.Free())
	for range 12 {
		alloc[byte](s, h, size)
	}
	s.ok(h.Trim())
	assert.Equal(s, 1, h.MemoryStats().Buffers)
	holds(s, view, 7)
	runtime.KeepAlive(stale) // it must not keep its block's next owner alive
}

func testPoolBound(s *suite) {
	s.needsMemory(256 << 20)
	h := s.open(accel.MemoryLimit(64 << 20))
	for size := 1 << 20; size < 60<<20; size += size / 3 {
		b, err := accel.AllocUnzeroed[byte](h, size)
		s.ok(err)
		s.ok(b.Free())
	}
	assert.LessOrEqual(s, h.MemoryStats().Pooled, int64(66<<20))
}
