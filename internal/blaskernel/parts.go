package blaskernel

import (
	"github.com/accel/accel"
	"github.com/accel/accel/kernel"
)

// parting describes the partial sums of a matrix.
type parting struct {
	parts, rows, cols int32
	from, to          steps
}

// A group of addParts takes so many columns of one row, and has as many threads for each.
const adders = 16

func (p parting) grid() accel.Grid { return accel.Groups(cover(int(p.cols), adders), int(p.rows)) }

// addParts sets c to alpha times the sum of the parts, plus beta·c. Neighbouring threads take what
// adjoins, which is either columns or parts.
//
//accel:kernel group=16x16 fuse name=launchAddParts
func addParts[Out any, S sum](t kernel.Thread, p parting, alpha S, parts []S, beta S, c []Out) {
	shares := kernel.Shared[[adders][adders + 1]S](t)
	column, share := swapIf(p.from.number == 1, int32(t.Local().X), int32(t.Local().Y))
	i, j := int32(t.Group().Y), int32(t.Group().X)*adders+column
	var total S
	for pass := range (p.parts-1)/(perThread*adders) + 1 {
		var values [perThread]S
		for k := range values {
			if part := (pass*perThread+int32(k))*adders + share; part < p.parts && j < p.cols {
				values[k] = parts[p.from.at(part, i, j)]
			}
		}
		for _, value := range values {
			total += value
		}
	}
	shares[column][share] = total
	t.Barrier()
	if share == 0 && j < p.cols {
		for k := 1; k < adders; k++ {
			total += shares[column][k]
		}
		element := &c[p.to.at(0, i, j)]
		if total = times(alpha, total); beta != 0 {
			total += times(beta, widen[S](*element))
		}
		*element = narrow[Out](total)
	}
}

func swapIf(wanted bool, a, b int32) (int32, int32) {
	if wanted {
		return b, a
	}
	return a, b
}
