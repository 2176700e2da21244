package hostmem

import (
	"math"
	"runtime"
	"runtime/metrics"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// A ceiling is one limit on the process, and the use that counts against it.
type ceiling struct {
	limit, used int64
	minHeadroom int64
}

// room leaves the rest of the program some space to grow in.
func (c ceiling) room() int64 {
	const maxHeadroom = 1 << 30
	headroom := min(max(c.limit/16, c.minHeadroom), c.limit/4, maxHeadroom)
	return c.limit - headroom - c.used
}

// footprint is the size of the process in bytes, as each limit counts it. Zero is unknown.
type footprint struct{ resident, virtual, data int64 }

// ceilings returns at least one ceiling.
func ceilings(reserved int64) []ceiling {
	const (
		residentHeadroom = 32 << 20
		mappedHeadroom   = 192 << 20 // Go and the C library map their heaps 64 MiB at a time
	)
	size := measure()
	// Reserved pages are not resident until they are touched, but must be counted already.
	promised := reserved + max(goMemory()-heapBlocks.Load(), 0)
	virtual, data := mappingLimits()
	return []ceiling{
		{residentLimit(), max(size.resident, promised), residentHeadroom},
		{addressSpace(), promised, mappedHeadroom}, // under an emulator, size.virtual is not ours
		{virtual, max(size.virtual, promised), mappedHeadroom},
		{data, max(size.data, promised), mappedHeadroom},
	}
}

// residentLimit is the lesser of physical memory and the control group's limit.
var residentLimit = sync.OnceValue(func() int64 {
	limit := uint64(math.MaxInt64)
	if physical := memory.TotalMemory(); physical > 0 {
		limit = min(limit, physical)
	}
	if group, err := memlimit.FromCgroup(); err == nil && group > 0 {
		limit = min(limit, group)
	}
	return int64(limit)
})

func addressSpace() int64 {
	if runtime.GOARCH == "wasm" {
		return math.MaxInt32 // 64-bit integers, but 32-bit addresses
	}
	return min(math.MaxInt, 1<<47)
}

// goMemory returns the bytes that the Go runtime holds.
func goMemory() int64 {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}
