package kernels

import (
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

type scanForm struct {
	formation
	widens bool
}

type scanning struct {
	teams
	from, to, totals task.Steps
}

// scan writes to wide if it widens, and otherwise to dst.
//
//accel:kernel group=256 name=launchScan constant=form
func scan[T any, A formula.Wide](t kernel.Thread, form scanForm, s scanning, x []T, totals []A, dst []T, wide []A) {
	lanes, squads := kernel.Shared[board[A]](t), kernel.Shared[board[A]](t)
	me := s.seat(t, form.compiled())
	if !simt.HasWarps() {
		me.stepBits = 0 // so that a thread can sum its run by itself
	}
	var carried A
	if me.present() && me.part > 0 {
		carried = totals[s.totals.At(me.row, me.part-1)]
	}
	var v hoard[A]
	for done := int32(0); done < formula.Choose(me.once, 1, int32(s.span)); done += me.round() {
		at := done + me.first()
		if at < me.span {
			take(&v, x, me.run(s.from, at), 0)
		}
		before, all := precede(t, me, lanes, squads, scanRun(me, &v))
		for i := range me.depth {
			v[i] += carried + before
		}
		if carried += all; at < me.span && form.widens {
			give(wide, me.run(s.to, at), &v)
		} else if at < me.span {
			give(dst, me.run(s.to, at), &v)
		}
	}
}

// scanRun sums the runs that are interleaved with the thread's, and returns their total. What lies
// past the end of a row reaches only sums that are not kept.
func scanRun[A formula.Wide](me seat, v *hoard[A]) (total A) {
	within := me.within().mask()
	for bit := range simt.Few(small(me.stepBits)) {
		gap := int32(1) << (me.within().low + uint32(bit))
		for i := range me.depth {
			if earlier := simt.From(v[i], me.rank-gap); me.rank&within >= gap {
				v[i] += earlier
			}
		}
	}
	for i := range me.depth {
		last := v[i]
		if me.stepBits > 0 {
			last = simt.From(last, me.rank|within)
		}
		v[i], total = total+v[i], total+last
	}
	return total
}

// precede takes what scanRun returns, and gives the sum of the team's earlier runs, and that of all.
func precede[A formula.Wide](t kernel.Thread, me seat, lanes, squads *board[A], total A) (before, all A) {
	rank, within, between := me.rank, me.within(), me.between()
	if !simt.HasWarps() {
		lanes[rank] = total
	}
	simt.Meet(t, between.bits > 0 && !me.once) // the last round has been read
	if !simt.HasWarps() && me.rank&within.mask() == 0 {
		total = 0
		within.peers(me.rank, func(_ simt.Few, peer int32) { lanes[peer], total = total, total+lanes[peer] })
	}
	if simt.HasWarps() && between.bits == 0 {
		all = total
	} else {
		squads[rank] = total
	}
	simt.Meet(t, between.bits > 0)
	if !simt.HasWarps() || between.bits > 0 {
		between.peers(me.rank&^within.mask(), func(_ simt.Few, peer int32) {
			if peer == me.rank&^within.mask() {
				before = all
			}
			all += squads[peer]
		})
	}
	if !simt.HasWarps() {
		before += lanes[rank]
	}
	return before, all
}

func (numbers[T, A]) Scan(h *engine.Handle, s task.Scanning) error {
	plan, form := appetiteFor(task.ScanPass, s.X).teams(s.Span, s.X, s.Dst)
	dst, wide, widens := s.Dst.Data, engine.View{}, s.Dst.Type != s.X.Type
	if widens {
		dst, wide = wide, dst
	}
	return launchScan[T, A](handle(h), plan.grid(form), scanForm{form, widens}, scanning{plan, s.X.Steps, s.Dst.Steps, s.Totals.Steps},
		buffer[T](s.X.Data), buffer[A](s.Totals.Data), buffer[T](dst), buffer[A](wide))
}
