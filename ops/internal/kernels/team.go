package kernels

import (
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// teams gives each part of each row to a team, which is a power of two of one group's threads.
// The plan depends on the shape alone, and so the order of a sum does too.
type teams struct {
	rows, cols, span, parts int
	bands                   int // groups for each part, where neighbouring threads take neighbouring rows
}

// formation is the part of the plan that large launches compile in. Many shapes share each.
type formation struct {
	grip
	laneBits uint8
	across   bool // neighbouring threads take neighbouring rows
	parted   bool
	once     bool // a team takes its whole part in one round
}

// round returns the columns that a team covers with a run each.
func (f formation) round() int32 { return int32(f.depth) << small(f.laneBits) }

// compiled returns the formation that a kernel follows. Code that serves every depth could not keep
// a run in registers, so it takes a batch at a time.
func (f formation) compiled() formation {
	if !simt.Special() {
		f.depth, f.once = batch, f.once && f.depth <= batch
	}
	return f
}

// keeps reports whether a thread can hold its whole share of a row.
func (f formation) keeps() bool { return f.once && !f.parted }

// seat is a thread's place in its team.
type seat struct {
	formation
	row, part  int
	start      int   // the part's first column
	span       int32 // its columns; past the last row there are none
	rank, lane int32
}

func (s teams) seat(t kernel.Thread, f formation) seat {
	me, band := seat{formation: f, rank: int32(t.Rank()) & (groupSize - 1)}, t.Group().X
	if f.parted && f.across {
		me.part, band = divide(band, s.bands)
	}
	me.lane = me.rank & f.lanes().mask() >> f.lanes().low
	if me.row = band<<(groupBits-small(f.laneBits)) + int(me.team()); f.parted && !f.across {
		me.row, me.part = divide(me.row, s.parts)
	}
	if me.start = me.part * s.span; me.row < s.rows {
		me.span = int32(formula.Choose(f.parted, min(s.span, s.cols-me.start), s.cols))
	}
	return me
}

// team numbers the teams of a group.
func (me seat) team() int32 {
	return formula.Choose(me.across, me.rank&^me.lanes().mask(), me.rank>>small(me.laneBits))
}

func (me seat) present() bool { return me.span > 0 }

// leads reports whether the thread is the one that writes a team's result.
func (me seat) leads() bool { return me.lane == 0 && me.present() }

// first returns where in the part the thread's first run starts.
func (me seat) first() int32 { return spread(me.lane, me.grip) }

// rounds calls f with where in the part each of the thread's runs starts.
func (me seat) rounds(f func(at int32)) {
	for at := me.first(); at < me.span; at += me.round() {
		if f(at); me.once {
			break
		}
	}
}

// run returns the run that starts there.
func (me seat) run(steps task.Steps, at int32) run {
	if me.dense {
		steps.Col = 1
	}
	return run{me.grip, steps.At(me.row, me.start+int(at)), steps.Col, me.span - 1 - at}
}
