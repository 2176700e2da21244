package hostmem

import (
	"fmt"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

func measure() footprint {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return footprint{}
	}
	var virtual, resident, shared, data, other int64
	if _, err := fmt.Sscan(string(statm), &virtual, &resident, &shared, &other, &other, &data); err != nil {
		return footprint{}
	}
	page := int64(os.Getpagesize())
	// Pages of mapped files do not count, since the kernel can drop them.
	return footprint{resident: (resident - shared) * page, virtual: virtual * page, data: data * page}
}

func mappingLimits() (virtual, data int64) {
	return softLimit(unix.RLIMIT_AS), softLimit(unix.RLIMIT_DATA)
}

func softLimit(resource int) int64 {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil {
		return math.MaxInt64
	}
	return int64(min(limit.Cur, math.MaxInt64))
}
