package kernels

import (
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// A thread's batch is a block from each of so many pages.
const batchPages = batch * simt.Warp / formula.PageSize

//accel:kernel group=256 name=launchDraw
func draw[T any, A formula.Real](t kernel.Thread, d formula.Distribution, seed, offset uint64, uniformMask uint32, rows, cols int, to task.Steps, dst []T, counter []int64) {
	if len(counter) > 0 {
		offset += uint64(counter[0])
	}
	var elements [batch]T
	for page := range batchPages {
		block := formula.FirstBlock(offset, t.X()>>simt.WarpBits*batchPages+page) + uint64(t.X()&(simt.Warp-1))
		for i, number := range formula.Block[A](d, seed, block, uniformMask) {
			elements[page*batch/batchPages+i] = formula.Narrow[T](number)
		}
	}
	g := grip{batch, simt.WarpBits, true}
	first := spread(t.X(), g) - int(offset%formula.PageSize)
	if rows == 1 && to.Col == 1 && first >= 0 && first < cols {
		put(dst, run{g, first, 1, nearby(cols - 1 - first)}, elements)
		return
	}
	for i, element := range elements {
		if at := first + i*simt.Warp; uint(at) < uint(rows*cols) {
			dst[to.At(divide(at, cols))] = element
		}
	}
}

func (floats[T, A]) Random(h *engine.Handle, d task.Draw) error {
	warps := task.Cover(d.Dst.Rows*d.Dst.Cols, batch*simt.Warp) + 1 // the first page may start before the offset
	return launchDraw[T, A](handle(h), gridOf(warps*simt.Warp), d.Distribution, d.Seed, d.Offset, d.UniformMask, d.Dst.Rows, d.Dst.Cols,
		d.Dst.Steps, buffer[T](d.Dst.Data), buffer[int64](d.Counter.Data))
}
