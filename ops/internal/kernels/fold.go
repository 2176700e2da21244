package kernels

import (
	"math"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// takeOriented fetches a run so that the best is the greatest, and the padding is the least.
func takeOriented[A formula.Wide, T any](v *hoard[A], f formula.Fold, x []T, r run) {
	take(v, x, r, formula.Orient(f, formula.Lowest[float32]()))
	for i := range r.depth {
		v[i] = formula.Orient(f, v[i])
	}
}

// placeOf returns how far into a run its greatest element first comes.
func placeOf[A formula.Wide](v *hoard[A], r run, best A) (place int32) {
	for back := range r.depth {
		if i := int32(r.depth) - 1 - int32(back); v[i] == best || formula.IsNaN(v[i]) {
			place = i << small(r.stepBits)
		}
	}
	return place
}

type foldForm struct {
	formation
	locates bool
	fold    formula.Fold
}

type folding struct {
	teams
	from, to, origins task.Steps
	weight            int
}

//accel:kernel group=256 name=launchFold constant=form
func fold[T any, A formula.Wide](t kernel.Thread, form foldForm, f folding, x []T, origins []int64, values []A, indices []int64) {
	results, places := kernel.Shared[board[A]](t), kernel.Shared[board[int32]](t)
	me, sums := f.seat(t, form.compiled()), form.fold == formula.Sum
	mine, place := formula.Choose(sums, 0, formula.Lowest[A]()), me.first()
	var v hoard[A]
	me.rounds(func(at int32) {
		r := me.run(f.from, at)
		if sums {
			take(&v, x, r, 0)
			mine += sum(r, func(i simt.Few) A { return v[i] })
			return
		}
		takeOriented(&v, form.fold, x, r)
		best := greatest(&v, r, mine)
		if form.locates && formula.Beats(best, mine) {
			place = at + placeOf(&v, r, best)
		}
		mine = best
	})
	result := pool(t, me, results, mine, func(a, b A) A { return formula.Choose(sums, a+b, max(a, b)) })
	if form.locates {
		place = pool(t, me, places, formula.Choose(formula.Beats(result, mine), math.MaxInt32, place), func(a, b int32) int32 { return min(a, b) })
	}
	if !me.leads() {
		return
	}
	if len(values) > 0 {
		values[f.to.At(me.row, me.part)] = formula.Orient(form.fold, result)
	}
	if form.locates {
		index := int64(me.start + int(place))
		if len(origins) > 0 {
			index = origins[f.origins.At(me.row, int(index))] + index*int64(f.weight)
		}
		indices[f.to.At(me.row, me.part)] = index
	}
}

func (numbers[T, A]) Fold(h *engine.Handle, f task.Folding) error {
	s, form := appetiteFor(task.FoldPass, f.X).teams(f.Span, f.X)
	return launchFold[T, A](handle(h), s.grid(form), foldForm{form, !f.Indices.Absent(), f.Fold}, folding{s, f.X.Steps, f.Results(), f.Origins.Steps, f.Weight},
		buffer[T](f.X.Data), buffer[int64](f.Origins.Data), buffer[A](f.Values.Data), buffer[int64](f.Indices.Data))
}
