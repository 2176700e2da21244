package kernels

import (
	"math"
	"math/bits"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// For a small k, a team of at least k threads sifts a row that it holds. None of the best k elements is
// below the kth best of the threads' own, and few others reach that bar. Those are listed and ranked.
// If they overflow the list, the kth best on it is a higher bar for another try.

// A list has room for two contenders from each thread of a team.
const listRoom = 2

// lists holds those of a group's teams.
type lists[T any] struct {
	keys [listRoom * groupSize]int64
	cols [listRoom * groupSize]int32
}

func (l *lists[T]) set(slot uint32, c contender[T]) {
	if l.keys[slot%(listRoom*groupSize)] = c.key; !isNarrow[T]() {
		l.cols[slot%(listRoom*groupSize)] = c.col
	}
}

func (l *lists[T]) get(slot uint32) contender[T] {
	return contender[T]{l.keys[slot%(listRoom*groupSize)], l.cols[slot%(listRoom*groupSize)]}
}

type siftForm struct {
	formation
	blockBits uint8 // if it is not 0, the row is made of k blocks of x's, of this size
	fold      formula.Fold
}

type sifting struct {
	teams
	k, colsOfX int32
	podium
}

//accel:kernel group=256 name=launchSift constant=form
func sift[T any, A formula.Wide](t kernel.Thread, form siftForm, s sifting, x []T, blocks []int64, values []T, indices []int64) {
	list, floors, counts := kernel.Shared[lists[T]](t), kernel.Shared[board[A]](t), kernel.Shared[board[uint32]](t)
	bars := kernel.Shared[board[contender[T]]](t)
	me := s.seat(t, form.formation)
	team, lanes, teamBits := uint32(me.team())%groupSize, uint32(1)<<small(me.laneBits), groupBits-small(me.laneBits)
	slot := func(n uint32) uint32 { return n<<teamBits + team }
	placeAmong := func(n uint32, c contender[T]) (place int32) {
		for other := range n {
			place += formula.Choose[int32](list.get(slot(other)).before(c), 1, 0)
		}
		return place
	}

	var v hoard[A]
	first, best, held := me.first(), formula.Lowest[A](), uint32(0)
	if bits := small(form.blockBits); first < me.span {
		if bits > 0 {
			first = int32(blocks[me.row*int(s.k)+int(first>>bits)])<<bits + first&(1<<bits-1)
		}
		if r := (run{me.grip, s.from.At(me.row, int(first)), s.from.Col, s.colsOfX - 1 - first}); r.left >= 0 {
			takeOriented(&v, form.fold, x, r)
			best, held = greatest(&v, r, best), math.MaxUint32>>uint32(simt.Most-r.count())
		}
	}
	mine := contenderOf[T](best, me.lane)
	list.set(slot(uint32(me.lane)), mine)
	t.Barrier()
	if placeAmong(lanes, mine) == s.k-1 {
		floors[team] = best
	}
	t.Barrier()
	floor := floors[team]
	for i := range me.depth {
		if v[i] < floor {
			held &^= 1 << i
		}
	}

	bar, earlier := nobody[T](), uint32(0)
	for {
		for rest := held; rest != 0; rest &= rest - 1 {
			col := first + int32(bits.TrailingZeros32(rest))<<small(me.stepBits)
			if c := contenderOf[T](formula.Orient(form.fold, formula.Widen[A](x[s.from.At(me.row, int(col))])), col); bar.before(c) {
				held &^= rest & -rest
			} else if n := kernel.AtomicAdd(&counts[team], 1) - earlier; n < listRoom*lanes {
				list.set(slot(n), c)
			}
		}
		t.Barrier()
		count := counts[team] - earlier
		n := min(count, listRoom*lanes)
		for own := uint32(me.lane); own < n; own += lanes {
			c := list.get(slot(own))
			if place := placeAmong(n, c); count > n && place == s.k-1 {
				bars[team] = c
			} else if count == n && place < s.k {
				award(s.podium, me.row, int(place), int64(c.column()), x, values, indices)
			}
		}
		if count == n {
			return
		}
		t.Barrier()
		bar, earlier = bars[team], earlier+count
	}
}

// sift finds the best k of the whole rows, or of k blocks of each.
func (numbers[T, A]) sift(h *engine.Handle, s task.Selection, blocks engine.View, blockBits uint8) error {
	cols := formula.Choose(blockBits > 0, s.K<<blockBits, s.X.Cols)
	plan, f := holding(s.X, cols, max(s.K+s.K/4, task.Cover(cols, simt.Most)))
	if blockBits > 0 { // a run stays within a block
		depthBits := uint8(log2Above(int(f.depth)))
		f.depth, f.stepBits = 1<<depthBits, min(f.stepBits, blockBits-depthBits)
	}
	return launchSift[T, A](handle(h), plan.grid(f), siftForm{f, blockBits, s.Fold},
		sifting{plan, int32(s.K), int32(s.X.Cols), podiumOf(&s)},
		buffer[T](s.X.Data), buffer[int64](blocks), buffer[T](s.Values.Data), buffer[int64](s.Indices.Data))
}
