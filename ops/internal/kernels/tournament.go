package kernels

import (
	"math"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// For a large k, selection is a tournament, whose time does not depend on the data. A row's columns are dealt
// into heats. Only the k heats with the best winners can hold any of the best k elements, so we
// sort the winners, and then the members of those heats.

// entry is an element as it is sorted. No two of a row are equal.
type entry struct{ key, col int64 }

func (e entry) before(other entry) bool {
	return e.key > other.key || e.key == other.key && e.col < other.col
}

type round int32

const (
	findWinners round = iota
	listMembers
	mergeRuns
	report
)

type selection struct {
	round            round
	fold             formula.Fold
	k, cols          int
	heats, members   int // heat i has the columns i, i+heats, ...
	firstRow, rows   int
	width, room      int // the threads and the entries that each row has
	runLength, fanIn int
	podium
}

//accel:kernel group=256 name=launchChoose
func choose[T any, A formula.Wide](t kernel.Thread, s selection, x []T, in, out []entry, values []T, indices []int64) {
	row, i := divide(t.X(), s.width)
	if row >= s.rows {
		return
	}
	base := row * s.room
	row += s.firstRow
	switch s.round {
	case findWinners:
		best := formula.Candidate[A]{Value: formula.Lowest[A](), At: i}
		for col, left := i, s.membersOf(i); left > 0; col, left = col+batch*s.heats, left-batch {
			for nth, v := range load[A](x, s.membersFrom(row, col, left)) {
				if v = formula.Orient(s.fold, v); nth < left && formula.Beats(v, best.Value) {
					best = formula.Candidate[A]{Value: v, At: col + nth*s.heats}
				}
			}
		}
		out[base+i] = entry{formula.Key(best.Value), int64(best.At)}
	case listMembers:
		place, nth := divide(i, s.members)
		_, heat := divide(int(in[base+place].col), s.heats)
		col := heat + nth*s.heats
		member := entry{math.MinInt64, int64(col)}
		if col < s.cols {
			member.key = formula.Key(formula.Orient(s.fold, formula.Widen[A](x[s.from.At(row, col)])))
		}
		out[base+i] = member
	case mergeRuns:
		s.merge(out[base:], in[base:base+s.width], i)
	default:
		award(s.podium, row, i, in[base+i].col, x, values, indices)
	}
}

// membersFrom returns the next batch of a heat that has so many members left.
func (s selection) membersFrom(row, col, left int) run {
	return run{grip{batch, 0, false}, s.from.At(row, col), s.heats * s.from.Col, nearby(left - 1)}
}

func (s selection) membersOf(heat int) int {
	if heat+(s.members-1)*s.heats < s.cols {
		return s.members
	}
	return s.members - 1
}

// merge moves entry i to its place in the merging of fanIn sorted runs, if that is among the first k.
func (s selection) merge(out, in []entry, i int) {
	length := s.runLength * s.fanIn
	merged, _ := divide(i, length)
	mine, runs, place := in[i], in[merged*length:min((merged+1)*length, len(in))], 0
	if s.runLength == 1 {
		for _, other := range runs {
			if other.before(mine) {
				place++
			}
		}
	} else {
		for start := 0; start < len(runs) && place < s.k; start += s.runLength {
			place += countBefore(runs[start:min(start+s.runLength, len(runs))], mine)
		}
	}
	if place < s.k {
		out[merged*min(length, s.k)+place] = mine
	}
}

func countBefore(sorted []entry, e entry) int {
	lo, hi := 0, len(sorted)
	for lo < hi {
		if middle := (lo + hi) >> 1; sorted[middle].before(e) {
			lo = middle + 1
		} else {
			hi = middle
		}
	}
	return lo
}

// planHeats makes the two sorts about equal, unless more heats are needed to occupy a device.
func (s *selection) planHeats(rows int) {
	const threads, leastMembers, abreast = 1 << 17, 64, 8
	balanced := int(math.Sqrt(float64(s.cols) * float64(s.k)))
	s.heats = task.Cover(max(balanced, s.k, min(threads/rows, s.cols/leastMembers)), abreast) * abreast
	if s.heats > s.cols/3 || s.cols <= firstFanIn {
		s.heats = s.cols
	}
	s.members = task.Cover(s.cols, s.heats)
	s.room = max(s.heats, s.k*s.members)
}

const firstFanIn, laterFanIn = 32, 8

// tournament submits the rounds for some of the rows.
type tournament[T any, A formula.Wide] struct {
	selection
	h       *engine.Handle
	task    *task.Selection
	in, out engine.View
	err     error
}

func (t *tournament[T, A]) play(r round, width int) {
	if t.err != nil {
		return
	}
	t.round, t.width = r, width
	t.err = launchChoose[T, A](handle(t.h), gridOf(t.rows*width), t.selection, buffer[T](t.task.X.Data),
		buffer[entry](t.in), buffer[entry](t.out), buffer[T](t.task.Values.Data), buffer[int64](t.task.Indices.Data))
	t.in, t.out = t.out, t.in
}

// keepBest sorts the best k of each row's n entries, which are in sorted runs, to its start.
func (t *tournament[T, A]) keepBest(n, runLength int) {
	for t.runLength = runLength; t.runLength < n; {
		if t.fanIn = laterFanIn; t.runLength == 1 {
			t.fanIn = firstFanIn
		}
		t.play(mergeRuns, n)
		length := t.runLength * t.fanIn
		t.runLength = min(length, t.k)
		n = n/length*t.runLength + min(n%length, t.k)
	}
}

// playHeats leaves the best k of each row in order.
func (t *tournament[T, A]) playHeats() {
	t.play(findWinners, t.heats)
	t.keepBest(t.heats, 1)
	if t.members > 1 {
		t.play(listMembers, t.k*t.members)
		t.keepBest(t.k*t.members, 1)
	}
}

func (numbers[T, A]) playTournament(h *engine.Handle, s task.Selection) error {
	const mostEntries = 1 << 21 // at a time, unless one row has more
	t := tournament[T, A]{h: h, task: &s, selection: selection{
		fold: s.Fold, k: s.K, cols: s.X.Cols, podium: podiumOf(&s),
	}}
	t.planHeats(s.X.Rows)
	rows := min(max(mostEntries/t.room, 1), s.X.Rows)
	size := task.Bytes(rows*t.room, engine.SizeOf[entry]())
	return task.WithScratch(h, size, size, func(in, out engine.View) error {
		for t.in, t.out = in, out; t.firstRow < s.X.Rows && t.err == nil; t.firstRow += rows {
			t.rows = min(rows, s.X.Rows-t.firstRow)
			t.playHeats()
			t.play(report, t.k)
		}
		return t.err
	})
}
