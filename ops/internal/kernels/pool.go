package kernels

import (
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
)

// A team combines its values first within squads, which are its threads in one warp, and then
// between them. A device that has no warps lets the first thread of each squad do the squad's share.
// The whole group must call [pool], with a board that no thread is still reading.

type board[V any] [groupSize]V

// field is neighbouring bits of a rank.
type field struct{ low, bits uint32 }

func (f field) mask() int32 { return (1<<f.bits - 1) << f.low }

// peers calls visit with the ranks that differ from a rank only in the field, in order.
func (f field) peers(rank int32, visit func(i simt.Few, peer int32)) {
	for i := range simt.Few(int32(1) << f.bits) {
		visit(i, (rank&^f.mask()+int32(i)<<f.low)&(groupSize-1))
	}
}

// lanes, within and between are where ranks differ in a team, in a squad, and from squad to squad.
func (f formation) lanes() field {
	return field{formula.Choose(f.across, groupBits-small(f.laneBits), 0), small(f.laneBits)}
}

func (f formation) within() field {
	low := min(f.lanes().low, simt.WarpBits)
	return field{low, min(small(f.laneBits), simt.WarpBits-low)}
}

func (f formation) between() field {
	return field{max(f.lanes().low, simt.WarpBits), small(f.laneBits) - f.within().bits}
}

// pool returns the combination of the team's values to each of its threads.
func pool[V any](t kernel.Thread, me seat, b *board[V], value V, combine func(a, b V) V) V {
	within, between := me.within(), me.between()
	gather := func(f field, rank int32) {
		f.peers(rank, func(i simt.Few, peer int32) { value = formula.Choose(i == 0, b[peer], combine(value, b[peer])) })
	}
	if simt.HasWarps() {
		for bit := range simt.Few(within.bits) {
			value = combine(value, simt.From(value, me.rank^1<<(within.low+uint32(bit))))
		}
	}
	shares := !simt.HasWarps() || between.bits > 0
	if shares {
		b[me.rank] = value
	}
	simt.Meet(t, false)
	if !simt.HasWarps() && me.rank&within.mask() == 0 {
		gather(within, me.rank)
		b[me.rank] = value
	}
	if simt.Meet(t, shares); shares {
		gather(between, me.rank&^within.mask())
	}
	return value
}

func add[A formula.Wide](a, b A) A { return a + b }

func greater[A formula.Wide](a, b A) A { return max(a, b) }
