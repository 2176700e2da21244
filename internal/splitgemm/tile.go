package splitgemm

import "github.com/accel/accel/internal/owngemm"

// The result is judged in tiles. A group takes one, and each of its threads perSide² elements.
const (
	tileSide  = owngemm.MaskSide
	groupSide = 16
	perSide   = tileSide / groupSide
)

// singles is a run. NVRTC would fetch an array's elements one by one.
type singles struct{ a, b, c, d float32 }

// results describes the sums and the sizes, which have the same shape.
type results struct {
	rows, cols  int
	runs        int // in a stored row
	tilesAcross int
}

// at returns a run of a row, or another one if that is beyond them.
func (r results) at(runs []singles, row, across int) [run]float32 {
	s := runs[min(row, r.rows-1)*r.runs+min(across, r.runs-1)]
	return [run]float32{s.a, s.b, s.c, s.d}
}

// scaleAt gives a line past the last the scale of zeros, which count for nothing.
func scaleAt(scales []scale, line, lines int) scale {
	own := scales[min(line, lines-1)]
	if line >= lines {
		return scale{}
	}
	return own
}

func (r results) scalesOfRun(ofB []scale, across int) (scales [run]scale) {
	for j := range run {
		scales[j] = scaleAt(ofB, across*run+j, r.cols)
	}
	return scales
}
