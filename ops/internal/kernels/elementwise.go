package kernels

import (
	"math/bits"
	"slices"

	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/kernel"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// walk deals a matrix out in batches, so that neighbouring threads have neighbouring elements
// however short the rows are. A batch runs down a column, or along a row.
type walk struct {
	rows, cols int
	width      int // threads for each row
}

// gait is the part of a walk that large launches compile in.
type gait struct {
	stepBits uint8
	dense    bool
	down     bool
}

func (g gait) grip() grip { return grip{batch, g.stepBits, g.dense} }

func (g gait) along(steps task.Steps) int { return formula.Choose(g.down, steps.Row, steps.Col) }

// walkOver takes the shape of the first array. The others may be absent, or constants.
func walkOver(down bool, arrays ...task.Array) (gait, walk, accel.Grid) {
	rows, cols := arrays[0].Rows, arrays[0].Cols
	g, w, lines := gait{stepBits: simt.WarpBits, down: down}, walk{rows, cols, task.Cover(cols, batch*simt.Warp) * simt.Warp}, rows
	if down {
		g.stepBits = uint8(max(simt.WarpBits+1-bits.Len(uint(cols)), 0))
		w.width, lines = cols, task.Cover(rows, batch<<g.stepBits)<<g.stepBits
	}
	g.dense = !slices.ContainsFunc(arrays, func(a task.Array) bool { return a.Data.Size() > 0 && g.along(a.Steps) != 1 })
	return g, w, gridOf(lines * w.width)
}

// walkOf goes along rows that are long, if every array lies that way.
func walkOf(arrays ...task.Array) (gait, walk, accel.Grid) {
	const longRow = 4 * batch * simt.Warp
	dst := arrays[0]
	crosswise := slices.ContainsFunc(arrays, func(a task.Array) bool { return a.Row == 1 && a.Col > 1 })
	return walkOver(dst.Rows >= batch && (dst.Cols < longRow && dst.Cols%(batch*simt.Warp) != 0 || crosswise), arrays...)
}

// place is where a thread's batch starts, and how many rows or columns follow. That is negative
// for a thread with nothing to do.
type place struct {
	gait
	row, col, left int
}

func (w walk) place(t kernel.Thread, g gait) place {
	p := place{gait: g, col: t.X()}
	if p.col >= w.width {
		p.row, p.col = divide(t.X(), w.width)
	}
	if g.down {
		p.row = spread(p.row, g.grip())
		p.left = w.rows - 1 - p.row
	} else {
		p.col = spread(p.col, g.grip())
		if p.left = w.cols - 1 - p.col; p.row >= w.rows {
			p.left = -1
		}
	}
	return p
}

func (p place) run(steps task.Steps) run {
	if p.dense && p.down {
		steps.Row = 1
	} else if p.dense {
		steps.Col = 1
	}
	return run{p.grip(), steps.At(p.row, p.col), p.along(steps), nearby(p.left)}
}

//accel:kernel group=256 name=launchConvert constant=g
func convert[Out, In element](t kernel.Thread, g gait, w walk, to, from task.Steps, dst []Out, x []In) {
	p := w.place(t, g)
	if p.left < 0 {
		return
	}
	var in In
	switch any(in).(type) {
	case float16.Float16, bfloat16.BFloat16, float32:
		store(dst, p.run(to), load[float32](x, p.run(from)))
	case float64:
		store(dst, p.run(to), load[float64](x, p.run(from)))
	default:
		store(dst, p.run(to), load[int64](x, p.run(from)))
	}
}

func convertTo[Out, In element](h *engine.Handle, dst, x task.Array) error {
	g, w, grid := walkOf(dst, x)
	return launchConvert(handle(h), grid, g, w, dst.Steps, x.Steps, buffer[Out](dst.Data), buffer[In](x.Data))
}

func (numbers[T, A]) Convert(h *engine.Handle, dst, x task.Array) error {
	if turns(dst, x) {
		return turnElements(h, dst, x)
	}
	switch dst.Type {
	case driver.Float16:
		return convertTo[float16.Float16, T](h, dst, x)
	case driver.BFloat16:
		return convertTo[bfloat16.BFloat16, T](h, dst, x)
	case driver.Float32:
		return convertTo[float32, T](h, dst, x)
	case driver.Float64:
		return convertTo[float64, T](h, dst, x)
	case driver.Int8:
		return convertTo[int8, T](h, dst, x)
	case driver.Uint8:
		return convertTo[uint8, T](h, dst, x)
	case driver.Int32:
		return convertTo[int32, T](h, dst, x)
	}
	return convertTo[int64, T](h, dst, x)
}

type combineForm struct {
	gait
	op formula.Operator
}

// combine takes an operand's constant in place of an empty slice.
//
//accel:kernel group=256 name=launchCombine constant=form
func combine[T any, A formula.Wide](t kernel.Thread, form combineForm, w walk, to, left, right task.Steps, constants [2]T, dst, a, b []T) {
	p := w.place(t, form.gait)
	if p.left < 0 {
		return
	}
	fetchOr := func(x []T, o task.Steps, constant T) [batch]T {
		if len(x) == 0 {
			return [batch]T{constant, constant, constant, constant, constant, constant, constant, constant}
		}
		return fetch(x, p.run(o))
	}
	first, second := fetchOr(a, left, constants[0]), fetchOr(b, right, constants[1])
	x, y := widen[A](first), widen[A](second)
	formula.Combine(form.op, x[:], x[:], y[:])
	store(dst, p.run(to), x)
}

func (numbers[T, A]) Combine(h *engine.Handle, op formula.Operator, dst, a, b task.Array) error {
	g, w, grid := walkOf(dst, a, b)
	var constants [2]T
	for i, constant := range [][]byte{a.Constant, b.Constant} {
		copy(engine.Bytes(constants[i:i+1]), constant)
	}
	return launchCombine[T, A](handle(h), grid, combineForm{g, op}, w, dst.Steps, a.Steps, b.Steps, constants,
		buffer[T](dst.Data), buffer[T](a.Data), buffer[T](b.Data))
}

type applyForm struct {
	gait
	derivative bool
	f          formula.Function
}

//accel:kernel group=256 name=launchApply constant=form fuse
func apply[T any, A formula.Real](t kernel.Thread, form applyForm, w walk, to, from, upstream task.Steps, dst, x, dy []T) {
	p, derivative := w.place(t, form.gait), form.derivative
	if p.left < 0 {
		return
	}
	elements := fetch(x, p.run(from))
	var upstreams [batch]T
	if derivative {
		upstreams = fetch(dy, p.run(upstream))
	}
	v := widen[A](elements)
	formula.Evaluate(form.f, derivative, v[:])
	if derivative {
		factors := widen[A](upstreams)
		formula.Combine(formula.Mul, v[:], v[:], factors[:])
	}
	store(dst, p.run(to), v)
}

func (floats[T, A]) Apply(h *engine.Handle, f formula.Function, dst, x, dy task.Array) error {
	g, w, grid := walkOf(dst, x, dy)
	return launchApply[T, A](handle(h), grid, applyForm{g, !dy.Absent(), f}, w, dst.Steps, x.Steps, dy.Steps,
		buffer[T](dst.Data), buffer[T](x.Data), buffer[T](dy.Data))
}

// word is the types in which elements are moved.
type word interface {
	uint8 | uint16 | uint32 | uint64
}

//accel:kernel group=256 name=launchGather constant=g
func gather[W word](t kernel.Thread, g gait, w walk, to, from task.Steps, rows int, dst, x []W, indices []int64) {
	p := w.place(t, g)
	if p.left < 0 {
		return
	}
	chosen := fetch(indices, p.run(task.Steps{Row: 1}))
	var words [batch]W
	for i, row := range chosen { // the batch is padded with row 0
		if uint64(row) >= uint64(rows) {
			panic("an index is not a row of x")
		}
		words[i] = x[from.At(int(row), p.col)]
	}
	put(dst, p.run(to), words)
}

func gatherWords[W word](h *engine.Handle, dst, x, indices task.Array) error {
	g, w, grid := walkOver(true, dst)
	return launchGather(handle(h), grid, g, w, dst.Steps, x.Steps, x.Rows, buffer[W](dst.Data), buffer[W](x.Data), buffer[int64](indices.Data))
}

func (numbers[T, A]) Gather(h *engine.Handle, dst, x, indices task.Array) error {
	size := engine.SizeOf[T]()
	pairs := func(a task.Array) bool { return a.Col == 1 && (a.Row|a.Cols)%2 == 0 && a.Data.Aligned(2*size) }
	for ; size < 8 && pairs(dst) && pairs(x); size *= 2 {
		dst.Row, dst.Cols, x.Row, x.Cols = dst.Row/2, dst.Cols/2, x.Row/2, x.Cols/2
	}
	switch size {
	case 1:
		return gatherWords[uint8](h, dst, x, indices)
	case 2:
		return gatherWords[uint16](h, dst, x, indices)
	case 4:
		return gatherWords[uint32](h, dst, x, indices)
	}
	return gatherWords[uint64](h, dst, x, indices)
}
