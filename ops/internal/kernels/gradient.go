package kernels

import (
	"cmp"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// A row's gradient needs sums along the row, and those of the gain and the bias need sums down the
// columns. Where there are many rows that a team can hold, it takes several in turn, and keeps both
// kinds of sum. Otherwise the pass along the rows leaves only a few numbers for each, and the pass down
// the columns writes dx too.

type differentiation struct {
	normalization
	upstream task.Steps
}

// trendsOf takes runs that are padded with zeros. Only LayerNorm has a Sum: the others never move
// their centre, and an infinite Sum times that zero would be NaN.
func trendsOf[A formula.Real](n formula.Normalizer, x, g *hoard[A], r run) formula.Trends[A] {
	all := formula.Trends[A]{Moments: spreadOf(n, x, r)}
	for i := range r.depth {
		if all.Cross += (x[i] - all.Centre) * g[i]; n == formula.LayerNorm {
			all.Sum += g[i]
		}
	}
	return all
}

type trendBoards[A formula.Real] struct {
	centres board[A]
	sums    board[[3]A]
}

// poolTrends returns those of all the team's elements, which are so many.
func poolTrends[A formula.Real](t kernel.Thread, me seat, boards *trendBoards[A], n formula.Normalizer, mine formula.Trends[A], count A) (all formula.Trends[A]) {
	if all.Count = count; n == formula.LayerNorm {
		all.Centre = pool(t, me, &boards.centres, mine.Centre*(mine.Count/count), add[A])
	}
	sums := pool(t, me, &boards.sums, [3]A{mine.SpreadAbout(formula.LayerNorm, all.Centre), mine.Sum, mine.CrossAbout(all.Centre)}, func(a, b [3]A) [3]A {
		return [3]A{a[0] + b[0], a[1] + b[1], a[2] + b[2]}
	})
	all.Spread, all.Sum, all.Cross = sums[0], sums[1], sums[2]
	return all
}

func descended[A formula.Real](d formula.Descent[A], z, g A) A {
	return (g - (z*d.Slope + d.Mean)) * d.Scale
}

// differentiate finishes by writing whichever of descents and dx is not empty.
//
//accel:kernel group=256 name=launchDifferentiate constant=form fuse
func differentiate[T any, A formula.Real](t kernel.Thread, form normalForm, n differentiation, epsilon A, x, dy, gain []T, parts []formula.Trends[A], descents []formula.Descent[A], dx []T) {
	boards := kernel.Shared[trendBoards[A]](t)
	me := n.seat(t, form.compiled())
	var mine formula.Trends[A]
	var v, g hoard[A]
	takeBoth := func(at int32) {
		take(&v, x, me.run(n.from, at), 0)
		take(&g, dy, me.run(n.upstream, at), 0)
		adjust(&g, gain, me.run(perColumn(), at), times[A])
	}
	include := func(first bool, more formula.Trends[A]) {
		if first {
			mine = more
		} else {
			mine = mine.Merge(formula.LayerNorm, more)
		}
	}
	count := A(me.span)
	if form.measures() {
		me.rounds(func(at int32) {
			takeBoth(at)
			include(at == me.first(), trendsOf(form.normalizer, &v, &g, me.run(n.from, at)))
		})
	} else {
		count = A(n.cols)
		eachPart(me, n.teams, parts, include)
	}
	all := poolTrends(t, me, boards, form.normalizer, mine, count)
	if !form.finishes() {
		if me.leads() {
			parts[me.row*n.parts+me.part] = all
		}
		return
	}
	d := all.Descent(form.normalizer, epsilon)
	if len(descents) > 0 {
		if me.leads() && me.part == 0 {
			descents[me.row] = d
		}
		return
	}
	me.rounds(func(at int32) {
		if !me.keeps() {
			takeBoth(at)
		}
		for i := range me.depth {
			if form.normalizer == formula.SoftmaxGradient {
				v[i] *= g[i] - all.Cross
			} else {
				v[i] = descended(d, (v[i]-d.Centre)*d.Scale, g[i])
			}
		}
		give(dx, me.run(n.to, at), &v)
	})
}

// sweptDepth is the most that leaves registers for the sums.
const sweptDepth = 16

// sweep gives each team its own row of the sums, and the rows of x that are s.rows apart from that one.
//
//accel:kernel group=256 name=launchSweep constant=form fuse
func sweep[T any, A formula.Real](t kernel.Thread, form normalForm, s differentiation, rows int, epsilon A, x, dy, gain, dx []T, gainSums, biasSums []A) {
	boards := kernel.Shared[trendBoards[A]](t)
	if !simt.Special() {
		form.depth = sweptDepth
	}
	me := s.seat(t, form.formation)
	at := me.first()
	var products, terms hoard[A]
	for done := 0; done < rows; done += s.rows {
		runOf := func(steps task.Steps) run {
			r := me.run(steps, at)
			r.first += done * steps.Row
			return r
		}
		holds := at < me.span && me.row+done < rows
		var v, upstream, g hoard[A]
		var mine formula.Trends[A]
		if holds {
			take(&v, x, runOf(s.from), 0)
			take(&upstream, dy, runOf(s.upstream), 0)
			g = upstream
			adjust(&g, gain, runOf(perColumn()), times[A])
			mine = trendsOf(form.normalizer, &v, &g, runOf(s.from))
		}
		if d := poolTrends(t, me, boards, form.normalizer, mine, A(s.cols)).Descent(form.normalizer, epsilon); holds {
			for i := range me.depth {
				z := (v[i] - d.Centre) * d.Scale
				products[i], terms[i], v[i] = products[i]+z*upstream[i], terms[i]+upstream[i], descended(d, z, g[i])
			}
			give(dx, runOf(s.to), &v)
		}
		simt.Meet(t, me.between().bits > 0) // the boards have been read
	}
	if at < me.span && len(gainSums) > 0 {
		give(gainSums, me.run(task.Steps{Row: s.cols, Col: 1}, at), &products)
	}
	if at < me.span && len(biasSums) > 0 {
		give(biasSums, me.run(task.Steps{Row: s.cols, Col: 1}, at), &terms)
	}
}

// descending describes the transposes, so that a team has part of one column of x.
type descending struct {
	teams
	from, upstream, to task.Steps
}

//accel:kernel group=256 name=launchDescend constant=form fuse
func descend[T any, A formula.Real](t kernel.Thread, form formation, s descending, x, dy, gain []T, descents []formula.Descent[A], dx []T, gainSums, biasSums []A) {
	both := kernel.Shared[board[[2]A]](t)
	me := s.seat(t, form.compiled())
	factor := A(1)
	if me.present() && len(gain) > 0 {
		factor = formula.Widen[A](gain[me.row])
	}
	var sums [2]A
	var v, upstream hoard[A]
	me.rounds(func(at int32) {
		take(&v, x, me.run(s.from, at), 0)
		take(&upstream, dy, me.run(s.upstream, at), 0)
		var products, terms A
		each(descents, me.run(perColumn(), at), func(i simt.Few, row *formula.Descent[A]) {
			d := *row
			z := (v[i] - d.Centre) * d.Scale
			products, terms, v[i] = products+z*upstream[i], terms+upstream[i], descended(d, z, upstream[i]*factor)
		})
		sums = [2]A{sums[0] + products, sums[1] + terms}
		give(dx, me.run(s.to, at), &v)
	})
	sums = pool(t, me, both, sums, func(a, b [2]A) [2]A { return [2]A{a[0] + b[0], a[1] + b[1]} })
	if !me.leads() {
		return
	}
	if len(gainSums) > 0 {
		gainSums[me.part*s.rows+me.row] = sums[0]
	}
	if len(biasSums) > 0 {
		biasSums[me.part*s.rows+me.row] = sums[1]
	}
}

// sweepTurns returns how many rows each team would sweep, or 0 if that does not suit x.
func sweepTurns(x task.Array) int {
	const leastTurns, mostTurns = 4, 4096
	_, f := forGradients.fitted(x).teams(x.Cols, x)
	turns := x.Rows >> (occupyingBits - int(f.laneBits))
	return formula.Choose(f.keeps() && f.depth <= sweptDepth && turns >= leastTurns, min(turns, mostTurns), 0)
}

func (m numbers[T, A]) Band(x task.Array) int {
	return cmp.Or(sweepTurns(x), m.Span(task.FoldPass, x.T()))
}

func (floats[T, A]) differentiate(h *engine.Handle, n *task.Normalization) error {
	x, dy, gain := buffer[T](n.X.Data), buffer[T](n.Dy.Data), buffer[T](n.Gain.Data)
	form, plan, grid := planNormalization(forGradients.fitted(n.X), n)
	alongRows := func(descents, dx engine.View) error {
		return launchDifferentiate[T, A](handle(h), grid, form, differentiation{plan, n.Dy.Steps}, A(n.Epsilon), x, dy, gain,
			buffer[formula.Trends[A]](n.Trends.Data), buffer[formula.Descent[A]](descents), buffer[T](dx))
	}
	if n.Stage == task.Measure || n.GainSums.Absent() && n.BiasSums.Absent() {
		return alongRows(engine.View{}, n.Dst.Data)
	}
	if sweepTurns(n.X) > 0 {
		plan.teams = form.teams(task.Cover(n.X.Rows, n.Band), n.X.Cols, n.X.Cols)
		return launchSweep[T, A](handle(h), plan.grid(form.formation), form, differentiation{plan, n.Dy.Steps}, n.X.Rows, A(n.Epsilon), x, dy, gain,
			buffer[T](n.Dst.Data), buffer[A](n.GainSums.Data), buffer[A](n.BiasSums.Data))
	}
	return h.WithScratch(task.Bytes(n.X.Rows, engine.SizeOf[formula.Descent[A]]()), func(descents engine.View) error {
		if err := alongRows(descents, engine.View{}); err != nil {
			return err
		}
		s, form := forGradients.fitted(n.X).teams(n.Band, n.X.T(), n.Dy.T(), n.Dst.T())
		return launchDescend[T, A](handle(h), s.grid(form), form, descending{s, n.X.Steps.T(), n.Dy.Steps.T(), n.Dst.Steps.T()}, x, dy, gain,
			buffer[formula.Descent[A]](descents), buffer[T](n.Dst.Data), buffer[A](n.GainSums.Data), buffer[A](n.BiasSums.Data))
	})
}
