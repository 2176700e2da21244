package owngemm

import (
	"fmt"

	"github.com/accel/accel/driver"
)

// Variant says which operands are copied into panels before they are multiplied.
type Variant string

// The variants.
const (
	Direct  Variant = "direct"
	PackedB Variant = "packed-b"
	Packed  Variant = "packed"
)

// Config is a kernel and its block sizes. Users' tuning files hold it as JSON.
type Config struct {
	Variant Variant `json:"variant"`
	// A group has GroupRows×GroupCols×Slices threads. Each computes Rows×Cols elements of C, over
	// one step of k in every Slices.
	GroupRows int `json:"groupRows"`
	GroupCols int `json:"groupCols"`
	Slices    int `json:"slices"`
	Rows      int `json:"rows"`
	Cols      int `json:"cols"`
	// Depth is the steps of k that are unrolled, and that a stage holds.
	Depth int `json:"depth"`
	// Width is the elements in a vector.
	Width int `json:"width"`
	// Stages is the buffers in shared memory. With none, threads read global memory.
	Stages int `json:"stages"`
	// MatrixUnits asks for NVIDIA's mma instructions. Other devices compute the same tiles without.
	MatrixUnits bool `json:"matrixUnits,omitempty"`
	// Warpgroups asks for sm_90's wgmma instead, which multiplies 16-bit floats in shared memory.
	// Only the operands that are not aligned to 16 bytes are then packed.
	Warpgroups bool `json:"warpgroups,omitempty"`
}

func (c Config) String() string {
	text := fmt.Sprintf("%s group=%dx%dx%d thread=%dx%d depth=%d width=%d stages=%d",
		c.Variant, c.GroupRows, c.GroupCols, c.Slices, c.Rows, c.Cols, c.Depth, c.Width, c.Stages)
	switch {
	case c.Warpgroups:
		text += " wgmma"
	case c.MatrixUnits:
		text += " mma"
	}
	return text
}

// chunk is the bytes in a kernel's widest access to packed or shared memory.
const chunk = 16

func (c Config) threads() int { return c.GroupRows * c.GroupCols * c.Slices }
func (c Config) staged() bool { return c.Stages > 0 }

// sides is a size along the rows of C and one along its columns.
type sides struct{ rows, cols int }

// tile is a group's part of C.
func (c Config) tile() sides { return sides{c.GroupRows * c.Rows, c.GroupCols * c.Cols} }

// panel is the rows of A and the columns of B that are read together, and so packed together.
func (c Config) panel() sides {
	if c.staged() {
		return c.tile()
	}
	return sides{c.Rows, c.Cols}
}

// team and runs give the interleaving of a staged kernel's threads; see kernels/fragments.h.
func (c Config) team() sides {
	if c.MatrixUnits {
		return sides{8, 4}
	}
	return sides{min(c.GroupRows, 4), min(c.GroupCols, 8)}
}

func (c Config) runs(t Types) sides {
	switch {
	case !c.MatrixUnits:
		return sides{min(c.Rows, c.Width), c.Width}
	case t.In.Size() == 2:
		return sides{1, 2}
	}
	return sides{2, 4}
}

// padding is the elements added to each step of a stage, against conflicts between banks.
func (c Config) padding(t Types) sides {
	pad := max(chunk/t.In.Size(), c.runs(t).cols)
	switch {
	case c.Warpgroups: // its stages are swizzled
	case c.MatrixUnits && t.In == driver.Float32: // half a warp reads eight from each of four steps
		return sides{8, 8}
	case c.MatrixUnits || c.Variant == Direct:
		return sides{pad, pad}
	case c.Variant == PackedB:
		return sides{pad, 0}
	}
	return sides{}
}

func (c Config) sharedBytes(t Types) int {
	tile, pad := c.tile(), c.padding(t)
	if c.Slices > 1 {
		return tile.rows * tile.cols * (c.Slices | 1) * t.sum().Size()
	}
	return c.Stages * c.Depth * (tile.rows + pad.rows + tile.cols + pad.cols) * t.In.Size()
}

// launchShared is the shared memory that a launch must ask for, being too much to declare.
func (c Config) launchShared(info *driver.Info, t Types) int {
	if c.Warpgroups && info.Language != driver.OpenCLC {
		return c.sharedBytes(t)
	}
	return 0
}
