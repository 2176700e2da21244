package owngemm

import (
	"fmt"
	"math/bits"

	"github.com/accel/accel/driver"
)

// Check gives ErrInvalidArgument unless c describes a kernel for these types, and ErrUnsupported
// unless that fits the device. The compiled kernel may have tighter limits still.
func (c Config) Check(info *driver.Info, t Types) error {
	if rule := c.brokenRule(t); rule != "" {
		return driver.ArgErrorf("config", "%s", rule)
	}
	if most := min(info.Limits.GroupThreads, info.Limits.GroupShape[0]); c.threads() > most {
		return driver.Errorf(driver.ErrUnsupported, "its groups have %d threads, and the device takes %d", c.threads(), most)
	}
	room := info.Limits.SharedMemory
	if !c.Warpgroups || info.Language != driver.CUDAC {
		room = min(room, maxSharedBytes)
	} else if info.Arch != warpgroupArch {
		return driver.Errorf(driver.ErrUnsupported, "it needs %s", warpgroupArch)
	}
	if need := c.sharedBytes(t); need > room {
		return driver.Errorf(driver.ErrUnsupported, "it needs %d bytes of shared memory, and can have %d", need, room)
	}
	return nil
}

const (
	// warpgroupArch is the one architecture that has wgmma.
	warpgroupArch = "sm_90"
	// maxSharedBytes is the most that NVIDIA lets a kernel declare, whatever the device has.
	maxSharedBytes = 48 << 10
	// These keep compile times short, and a group's registers within a processor's stack.
	maxThreadSums, maxGroupSums, maxUnrolled = 256, 1 << 15, 4096
)

func (c Config) brokenRule(t Types) string {
	for _, f := range []struct {
		name        string
		value, most int
		anyNumber   bool
	}{
		{"groupRows", c.GroupRows, 256, false}, {"groupCols", c.GroupCols, 256, false}, {"slices", c.Slices, 256, false},
		{"rows", c.Rows, 16, !c.staged()}, {"cols", c.Cols, 64, !c.staged()}, {"depth", c.Depth, 64, false}, {"width", c.Width, 16, false},
	} {
		if f.value < 1 || f.value > f.most {
			return fmt.Sprintf("%s is %d, not from 1 to %d", f.name, f.value, f.most)
		}
		if !f.anyNumber && bits.OnesCount(uint(f.value)) != 1 {
			return fmt.Sprintf("%s is %d, not a power of two", f.name, f.value)
		}
	}
	sums := c.Rows * c.Cols
	switch {
	case c.Variant != Direct && c.Variant != PackedB && c.Variant != Packed:
		return fmt.Sprintf("variant is %q, not %s, %s or %s", c.Variant, Direct, PackedB, Packed)
	case c.Stages < 0 || c.Stages == 1 || c.Stages > 6:
		return fmt.Sprintf("stages is %d, not 0 or from 2 to 6", c.Stages)
	case c.Cols%c.Width != 0:
		return "cols is not a multiple of width"
	case c.threads() > 1024 || sums > maxThreadSums || c.threads()*sums > maxGroupSums || sums*c.Depth > maxUnrolled && !c.MatrixUnits:
		return "its blocks are too large"
	case c.Warpgroups && !c.suitsWarpgroups(t):
		return "warpgroups needs packed 16-bit floats on matrixUnits, 32 to 128 groupRows, 4 groupCols, 2 rows, 16 cols or more, a depth of 64, a width of 1 and 3 stages or more"
	case c.staged():
		return c.brokenStagingRule(t)
	case c.MatrixUnits:
		return "matrixUnits needs stages"
	}
	return ""
}

func (c Config) suitsWarpgroups(t Types) bool {
	return t.In.Size() == 2 && c == wgmma(c.GroupRows, c.Cols, c.Stages) && c.GroupRows >= 32 && c.GroupRows <= 128 && c.Cols >= 16 && c.Stages >= 3
}

func (c Config) brokenStagingRule(t Types) string {
	tile, size := c.tile(), t.In.Size()
	narrow, wide := min(tile.rows, tile.cols), max(tile.rows, tile.cols)
	switch {
	case c.Slices != 1:
		return "slices and stages exclude each other"
	case c.Depth < 2 || c.Width*t.sum().Size() > chunk:
		return "stages need a depth of 2 or more, and vectors of at most 16 bytes"
	case narrow*size < chunk || c.threads() < wide*size/chunk,
		c.Variant != Packed && (c.threads() < max(wide, c.Depth) || c.threads() > c.Depth*narrow):
		return "its threads cannot share the loading of a stage evenly"
	case !c.MatrixUnits:
		return ""
	case t.In == driver.Float32 && t.sum() == driver.Float32:
		return "matrixUnits would lower the precision of float32"
	case c.GroupRows < 8 || c.GroupCols < 4 || c.Rows < 2 || c.Cols < 4 || c.Depth*size < 64:
		return "its blocks are too small for matrixUnits"
	}
	return ""
}
