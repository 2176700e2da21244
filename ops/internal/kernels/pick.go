package kernels

import (
	"math"

	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

type pickForm struct {
	formation
	fold formula.Fold
}

// pick goes through a short row k times, for the best that comes after the last.
//
//accel:kernel group=256 name=launchPick constant=form
func pick[T any, A formula.Wide](t kernel.Thread, form pickForm, s teams, k int32, steps podium, x, values []T, indices []int64) {
	winners := kernel.Shared[board[contender[T]]](t)
	me := s.seat(t, form.formation)
	var v hoard[A]
	var held hoard[contender[T]]
	r := me.run(steps.from, me.first())
	if r.left >= 0 {
		takeOriented(&v, form.fold, x, r)
	}
	for i := range me.depth {
		held[i] = formula.Choose(int32(i) < r.count(), contenderOf[T](v[i], me.first()+int32(i)<<small(me.stepBits)), nobody[T]())
	}
	last := contender[T]{math.MaxInt64, -1} // before any, even a NaN in the first column
	for place := range k {
		best := nobody[T]()
		for i := range me.depth {
			best = formula.Choose(last.before(held[i]), better(best, held[i]), best)
		}
		if last = pool(t, me, winners, best, better[T]); me.leads() {
			award(steps, me.row, int(place), int64(last.column()), x, values, indices)
		}
		simt.Meet(t, me.between().bits > 0) // the board has been read
	}
}

func (numbers[T, A]) pick(h *engine.Handle, s task.Selection) error {
	plan, form := holding(s.X, s.X.Cols, task.Cover(s.X.Cols, simt.Most))
	return launchPick[T, A](handle(h), plan.grid(form), pickForm{form, s.Fold}, plan, int32(s.K), podiumOf(&s),
		buffer[T](s.X.Data), buffer[T](s.Values.Data), buffer[int64](s.Indices.Data))
}
