package blaskernel

import (
	"math"
	"slices"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

const groupThreads = 256

// A tiling arranges the threads of a group as a box that suits a batch of matrices. Neighbouring
// threads then reach neighbouring elements however narrow those are, and no shape costs a compile.
type tiling struct {
	numbers, rows, cols axis
	seated              int32
}

// An axis is one side of the box.
type axis struct {
	threads int32
	// Multiplying a rank by these divides it by the threads of the faster axes, and by those and this one's.
	inner, outer int32
}

const reciprocalBits = 16

// newAxis follows axes that have so many threads in all.
func newAxis(faster, threads int) axis {
	return axis{int32(threads), int32(cover(1<<reciprocalBits, faster)), int32(cover(1<<reciprocalBits, faster*threads))}
}

// first returns the first of a thread's positions, of which it has so many, a.threads apart.
func (a axis) first(t kernel.Thread, group, each int) int32 {
	rank := int32(t.Rank())
	place := rank*a.inner>>reciprocalBits - rank*a.outer>>reciprocalBits*a.threads
	return int32(group*each)*a.threads + place&(groupThreads-1)
}

// nth returns the nth of a thread's positions.
func (a axis) nth(first int32, n int) int32 { return first + int32(n)*a.threads }

// seats reports whether the box has room for a thread.
func (in tiling) seats(t kernel.Thread) bool { return int32(t.Rank()) < in.seated }

// tile covers count×rows×cols threads with boxes of up to widest columns. Neighbours take neighbouring
// columns, or if abreast is more than one, that many neighbouring matrices.
func tile(count, rows, cols, widest, abreast int) (tiling, accel.Grid) {
	share := func(n, most int) int { return cover(n, cover(n, most)) }
	width := min(widest, groupThreads/abreast)
	if cols < 4*width { // the last box would be a large part of them
		width = share(cols, width)
	}
	height := share(rows, groupThreads/abreast/width)
	in := tiling{numbers: newAxis(1, abreast), cols: newAxis(abreast, width), rows: newAxis(abreast*width, height)}
	if abreast == 1 {
		in.numbers = newAxis(width*height, min(count, groupThreads/(width*height)))
	}
	in.seated = in.numbers.threads * int32(width*height)
	return in, accel.Groups(cover(cols, width), cover(rows, height), cover(count, int(in.numbers.threads)))
}

// Reaches reports whether 32 bits number the elements of each view, and the threads past their end.
func Reaches(element int, views ...engine.View) bool {
	return !slices.ContainsFunc(views, func(v engine.View) bool { return v.Size()/element > math.MaxInt32-1<<16 })
}

// steps is a [matrix.Stepped] for a batch, in 32 bits. A GPU spends several instructions on each
// product of 64.
type steps struct {
	start, number, row, col int32
	conj                    bool
}

func stepsOf(s matrix.Stepped, number int) steps {
	return steps{int32(s.Start), int32(number), int32(s.RowStep), int32(s.ColStep), s.Conj}
}

func (s steps) at(number, i, j int32) int32 { return s.start + number*s.number + i*s.row + j*s.col }

func (s steps) turned() steps {
	s.row, s.col = s.col, s.row
	return s
}
