package kernels

import (
	"math"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

type normalForm struct {
	formation
	normalizer formula.Normalizer
	stage      task.Stage
}

func (f normalForm) measures() bool { return f.stage&task.Measure != 0 }
func (f normalForm) finishes() bool { return f.stage&task.Finish != 0 }

type normalization struct {
	teams
	from, to task.Steps
}

// perColumn are the steps of a gain or a bias.
func perColumn() task.Steps { return task.Steps{Col: 1} }

// spreadOf returns the moments about the mean, or about zero, of a run that is padded with zeros.
func spreadOf[A formula.Real](n formula.Normalizer, v *hoard[A], r run) formula.Moments[A] {
	m := formula.Moments[A]{Count: A(r.count())}
	if n == formula.LayerNorm {
		m.Centre = sum(r, func(i simt.Few) A { return v[i] }) / m.Count
	}
	for i := range r.depth {
		if n != formula.LayerNorm || int32(i) < r.count() {
			m.Spread += (v[i] - m.Centre) * (v[i] - m.Centre)
		}
	}
	return m
}

// eachPart calls f with the thread's share of what the first pass has found in a row.
func eachPart[A formula.Real](me seat, s teams, parts []formula.Trends[A], f func(first bool, part formula.Trends[A])) {
	for part := int(me.lane); me.present() && part < s.parts; part += 1 << small(me.laneBits) {
		f(part == int(me.lane), parts[me.row*s.parts+part])
	}
}

// measured returns the moments of a row, or those of the team's part if it has only been measured. The
// whole group must call it.
func measured[A formula.Real](t kernel.Thread, me seat, boards *[2]board[A], form normalForm, s teams, exponential bool, parts []formula.Trends[A], mine formula.Moments[A]) formula.Moments[A] {
	n, m := formula.Choose(exponential, formula.Softmax, formula.LayerNorm), formula.Moments[A]{Count: A(me.span)}
	if !form.measures() {
		eachPart(me, s, parts, func(_ bool, part formula.Trends[A]) { mine = mine.Merge(n, part.Moments) })
		m.Count = A(s.cols)
	}
	if exponential {
		m.Centre = pool(t, me, &boards[0], mine.Centre, greater[A])
	} else if form.normalizer == formula.LayerNorm {
		m.Centre = pool(t, me, &boards[0], mine.Centre*(mine.Count/m.Count), add[A])
	}
	m.Spread = pool(t, me, &boards[1], mine.SpreadAbout(n, m.Centre), add[A])
	if !form.finishes() && me.leads() {
		parts[me.row*s.parts+me.part].Moments = m
	}
	return m
}

// Softmaxes and norms have a kernel each, since a program seldom needs both for one type.

//accel:kernel group=256 name=launchSoftmax constant=form fuse
func softmax[T any, A formula.Real](t kernel.Thread, form normalForm, n normalization, x []T, labels []int64, parts []formula.Trends[A], dst, losses []T) {
	boards := kernel.Shared[[2]board[A]](t)
	me, logarithmic := n.seat(t, form.compiled()), form.normalizer == formula.LogSoftmax
	mine := formula.NoMoments[A](formula.Softmax)
	var v hoard[A]
	if form.measures() {
		me.rounds(func(at int32) {
			r := me.run(n.from, at)
			take(&v, x, r, formula.Lowest[float32]())
			centre := greatest(&v, r, mine.Centre)
			// A GPU has an instruction for Exp2, and the product that it takes loses precision only in
			// terms too small to show in the sum.
			roughPower := func(x A) A { return kernel.Exp2((x - centre) * math.Log2E) }
			mine.Spread = mine.Spread*roughPower(mine.Centre) + sum(r, func(i simt.Few) A {
				if !me.keeps() || logarithmic {
					return roughPower(v[i])
				}
				v[i] = kernel.Exp(v[i] - centre)
				return v[i]
			})
			mine.Centre = centre
		})
	}
	m := measured(t, me, boards, form, n.teams, true, parts, mine)
	if !me.present() || !form.finishes() {
		return
	}
	scale, logSum, label := 1/m.Spread, kernel.Log(m.Spread), -1
	if me.keeps() {
		scale *= kernel.Exp(mine.Centre - m.Centre)
	}
	if form.normalizer == formula.CrossEntropy {
		if label = int(labels[me.row]); uint64(labels[me.row]) >= uint64(n.cols) {
			panic("a label is not a column of logits")
		}
	}
	me.rounds(func(at int32) {
		r, labelled := me.run(n.from, at), int32(-1)
		if !me.keeps() {
			take(&v, x, r, 0)
		}
		if after := label - me.start - int(at); label >= 0 && uint(after) < uint(r.depth)<<small(r.stepBits) && after&(1<<small(r.stepBits)-1) == 0 {
			if labelled = int32(after) >> small(r.stepBits); len(losses) > 0 {
				losses[me.row] = formula.Narrow[T](logSum - (formula.Widen[A](x[n.from.At(me.row, label)]) - m.Centre))
			}
		}
		for i := range r.depth {
			if logarithmic {
				v[i] = v[i] - m.Centre - logSum
				continue
			}
			if !me.keeps() {
				v[i] = kernel.Exp(v[i] - m.Centre)
			}
			v[i] = v[i]*scale - formula.Choose[A](int32(i) == labelled, 1, 0)
		}
		if len(dst) > 0 {
			give(dst, me.run(n.to, at), &v)
		}
	})
}

// adjust combines a run with the gains or biases of its columns, if there are any.
func adjust[T any, A formula.Real](v *hoard[A], terms []T, columns run, combine func(a, b A) A) {
	if len(terms) > 0 {
		var with hoard[A]
		take(&with, terms, columns, 0)
		for i := range columns.depth {
			v[i] = combine(v[i], with[i])
		}
	}
}

func times[A formula.Real](a, b A) A { return a * b }

//accel:kernel group=256 name=launchNorm constant=form fuse
func norm[T any, A formula.Real](t kernel.Thread, form normalForm, n normalization, epsilon A, x, gain, bias []T, parts []formula.Trends[A], dst []T) {
	boards := kernel.Shared[[2]board[A]](t)
	me := n.seat(t, form.compiled())
	var m formula.Moments[A]
	var v hoard[A]
	if form.measures() {
		me.rounds(func(at int32) {
			r := me.run(n.from, at)
			take(&v, x, r, 0)
			if more := spreadOf(form.normalizer, &v, r); at == me.first() {
				m = more
			} else {
				m = m.Merge(formula.LayerNorm, more)
			}
		})
	}
	if m = measured(t, me, boards, form, n.teams, false, parts, m); !form.finishes() {
		return
	}
	scale := m.Scale(formula.LayerNorm, epsilon)
	me.rounds(func(at int32) {
		if !me.keeps() {
			take(&v, x, me.run(n.from, at), 0)
		}
		for i := range me.depth {
			v[i] = (v[i] - m.Centre) * scale
		}
		adjust(&v, gain, me.run(perColumn(), at), times[A])
		adjust(&v, bias, me.run(perColumn(), at), add[A])
		give(dst, me.run(n.to, at), &v)
	})
}

func planNormalization(a appetite, n *task.Normalization) (normalForm, normalization, accel.Grid) {
	s, form := a.teams(n.Span, n.X, n.Dst, n.Dy)
	return normalForm{form, n.Normalizer, n.Stage}, normalization{s, n.X.Steps, n.Dst.Steps}, s.grid(form)
}

func (m floats[T, A]) Normalize(h *engine.Handle, n task.Normalization) error {
	if !n.Dy.Absent() {
		return m.differentiate(h, &n)
	}
	form, plan, grid := planNormalization(appetiteFor(task.NormalizePass, n.X), &n)
	x, parts, dst := buffer[T](n.X.Data), buffer[formula.Trends[A]](n.Trends.Data), buffer[T](n.Dst.Data)
	if n.Normalizer.Exponential() {
		return launchSoftmax[T, A](handle(h), grid, form, plan, x, buffer[int64](n.Labels.Data), parts, dst, buffer[T](n.Losses.Data))
	}
	return launchNorm[T, A](handle(h), grid, form, plan, A(n.Epsilon), x, buffer[T](n.Gain.Data), buffer[T](n.Bias.Data), parts, dst)
}
