package kernels

import (
	"math/bits"
	"slices"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/ops/internal/task"
)

// appetite is what suits a thread in a pass.
type appetite struct {
	wanted int // elements that repay it for finding its place and pooling its result
	kept   int // it takes in one round, if they are all
	round  int // it takes in each, otherwise
	piece  int // bytes that its team should take side by side; stores need more than loads
}

var (
	appetites = [...]appetite{task.FoldPass: {64, 16, 16, 32}, task.NormalizePass: {16, 32, 16, 64}, task.ScanPass: {16, 16, 16, 64}}
	// Of 16-bit floats, it takes twice as many in flight to keep memory busy.
	forNormalizingHalves = appetite{32, 32, 32, 64}
	forGradients         = appetite{16, 32, 16, 16}
)

func appetiteFor(pass task.Pass, x task.Array) appetite {
	if pass == task.NormalizePass && x.Type.Size() == 2 {
		return forNormalizingHalves
	}
	return appetites[pass].fitted(x)
}

// fitted halves what is held, where each element takes two registers.
func (a appetite) fitted(x task.Array) appetite {
	if task.Wide(x.Type).Size() == 8 {
		a.kept, a.round = a.kept/2, a.round/2
	}
	return a
}

func log2Above(n int) int { return bits.Len(uint(n - 1)) }

// occupyingBits counts the threads that occupy a large device.
const occupyingBits = 17

// laneBits returns the size of the team for a span. It is at most what gives each thread a batch, and
// larger than wanted where there are few teams, or where they would take memory in small pieces.
func (a appetite) laneBits(x task.Array, span int) uint8 {
	most, least := log2Above(task.Cover(span, batch)), log2Above(a.piece/x.Type.Size())
	if x.ColumnMajor() { // then the smaller a team, the wider the piece that a group takes
		rowBits := log2Above(x.Rows)
		most, least, a.wanted = min(most, groupBits-min(rowBits, simt.WarpBits)), groupBits-rowBits, a.wanted*batch
	} else if most > simt.WarpBits {
		least = simt.WarpBits
	}
	occupying := occupyingBits - log2Above(x.Rows*task.Cover(x.Cols, span))
	return uint8(min(max(log2Above(task.Cover(span, a.wanted)), occupying, least), most, groupBits))
}

// roundDepth returns one of two depths in each octave, since each costs a compilation.
func roundDepth(elements int) simt.Few {
	unit := 1 << max(log2Above(elements)-2, 0)
	return simt.Few(task.Cover(elements, unit) * unit)
}

// teams plans a pass over x and other arrays of its shape, which may be absent.
func (a appetite) teams(span int, x task.Array, others ...task.Array) (teams, formation) {
	f := formation{laneBits: a.laneBits(x, span), across: x.ColumnMajor(), parted: span < x.Cols}
	f.grip = grip{simt.Few(a.round), uint8(f.within().bits), x.Col == 1}
	if share := task.Cover(span, 1<<f.laneBits); share <= a.kept {
		f.depth, f.once = roundDepth(share), true
	}
	f.dense = f.dense && !slices.ContainsFunc(others, func(a task.Array) bool { return !a.Absent() && a.Col != 1 })
	return f.teams(x.Rows, x.Cols, span), f
}

func (f formation) teams(rows, cols, span int) teams {
	return teams{rows, cols, span, task.Cover(cols, span), task.Cover(rows, groupSize>>f.laneBits)}
}

func (s teams) grid(f formation) accel.Grid {
	if f.across {
		return accel.Groups(s.bands * s.parts)
	}
	return accel.Groups(task.Cover(s.rows*s.parts, groupSize>>f.laneBits))
}

// Span cuts rows only as far as it takes to occupy a large device, and to keep chains of sums short.
func (numbers[T, A]) Span(pass task.Pass, x task.Array) int {
	const leastShare, mostShare = 32, 8192 // of each thread
	a := appetiteFor(pass, x)
	laneBits := a.laneBits(x, x.Cols)
	round, bands := a.round<<laneBits, task.Cover(x.Rows, groupSize>>laneBits)
	if pass == task.ScanPass {
		// A row in parts is read twice, so a team takes a whole one if there are rows enough.
		const enoughGroups, mostRounds = 512, 64
		if bands >= enoughGroups && x.Cols <= mostRounds*round {
			return x.Cols
		}
		return min(round, x.Cols)
	}
	groups := 4096
	if pass == task.NormalizePass {
		groups = 1024 // each then reads the moments of all its row's parts
	}
	parts := max(groups/bands, 1)
	return min(min(max(task.Cover(task.Cover(x.Cols, parts), round)*round, leastShare<<laneBits), mostShare<<laneBits), x.Cols)
}
