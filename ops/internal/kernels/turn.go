package kernels

import (
	"github.com/accel/accel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/task"
)

// A group turns a square of tileSide, so many lines at a time.
const (
	tileSide      = 64
	tileLineBits  = 2
	tileLines     = 1 << tileLineBits
	tileLinesEach = tileSide / tileLines
)

// turn copies a matrix that lies by columns to one that lies by rows. It goes through shared memory, so
// that neighbouring threads have neighbouring elements of both.
//
//accel:kernel group=256 name=launchTurn
func turn[W word](t kernel.Thread, rows, cols, tilesDown int, to, from task.Steps, dst, x []W) {
	tile := kernel.Shared[[tileSide][tileSide + 1]W](t)
	across, down := divide(t.Group().X, tilesDown)
	top, left, line, place := down*tileSide, across*tileSide, t.Rank()/tileSide%tileLines, t.Rank()%tileSide
	g := grip{depth: tileLinesEach, stepBits: tileLineBits}
	if top+place < rows && left+line < cols {
		var words hoard[W]
		each(x, run{g, from.At(top+place, left+line), from.Col, nearby(cols - 1 - left - line)}, func(i simt.Few, w *W) { words[i] = *w })
		for i := range tileLinesEach {
			tile[line+i*tileLines][place] = words[i]
		}
	}
	t.Barrier()
	if top+line < rows && left+place < cols {
		var words hoard[W]
		for i := range tileLinesEach {
			words[i] = tile[place][line+i*tileLines]
		}
		each(dst, run{g, to.At(top+line, left+place), to.Row, nearby(rows - 1 - top - line)}, func(i simt.Few, w *W) { *w = words[i] })
	}
}

// turns reports whether a copy suits turn. Narrower matrices would leave most of a tile empty.
func turns(dst, x task.Array) bool {
	return dst.Type == x.Type && x.Row == 1 && x.Col > 1 && min(x.Rows, x.Cols) >= tileSide/2
}

func turnWords[W word](h *engine.Handle, dst, x task.Array) error {
	down := task.Cover(x.Rows, tileSide)
	return launchTurn(handle(h), accel.Groups(down*task.Cover(x.Cols, tileSide)), x.Rows, x.Cols, down, dst.Steps, x.Steps, buffer[W](dst.Data), buffer[W](x.Data))
}

func turnElements(h *engine.Handle, dst, x task.Array) error {
	switch x.Type.Size() {
	case 1:
		return turnWords[uint8](h, dst, x)
	case 2:
		return turnWords[uint16](h, dst, x)
	case 4:
		return turnWords[uint32](h, dst, x)
	}
	return turnWords[uint64](h, dst, x)
}
