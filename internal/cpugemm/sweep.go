package cpugemm

import (
	"unsafe"

	"github.com/accel/accel/driver"
)

// A sweep reads sweepGroups groups of columns side by side, each with sweepBytes of sums. One
// stream would not keep memory busy.
const sweepGroups, sweepBytes = 4, 64

// A sweep is a kernel's work: the product of a vector with columns of a prepacked B, which are
// widened in registers. Steps are in bytes. The assembly reads these fields by name.
type sweep struct {
	vector, b          unsafe.Pointer
	groupStep, rowStep int
	depth              int // positive
	sums               [sweepGroups * sweepBytes / 8]float64
}

// sweepers has a kernel for each type of input, or none.
type sweepers [driver.Int8 + 1]func(*sweep)

// runSweeps multiplies the strip's slice of A's one row by panels that Pack has stored.
func runSweeps[T float](w *workspace, p *problem, a operand, b panels, c operand) {
	s, d, groupCols := &w.strip, &w.sweep, sweepBytes/p.sumSize
	d.vector, d.rowStep, d.depth = w.rowOfA(p, a), b.stride, s.depth
	sums := unsafe.Slice((*T)(unsafe.Pointer(&d.sums)), sweepGroups*groupCols)
	for col, count := 0, 0; col < s.cols; col += count {
		d.b, count = b.panel(col/b.cols).first, len(sums)
		switch {
		case b.cols == len(sums):
			d.groupStep = groupCols * b.size
		case col+len(sums)-groupCols < s.cols:
			d.groupStep = b.step
		default:
			d.groupStep, count = 0, groupCols // the same arithmetic, on one panel over again
		}
		p.set.sweepers[p.in](d)
		update(s, c.from(0, col).first, sums[:min(count, s.cols-col)]...)
	}
}
