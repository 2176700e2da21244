//go:build !linux

package hostmem

import "math"

func measure() footprint { return footprint{} }

func mappingLimits() (virtual, data int64) { return math.MaxInt64, math.MaxInt64 }
