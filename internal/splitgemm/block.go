package splitgemm

import (
	"cmp"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/linalg"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/owngemm"
)

const halfSize, singleSize = 2, 4

// multiplier submits c = alpha·a·b + beta·c, where c is of float32.
type multiplier func(h *engine.Handle, in driver.ElementType, alpha float64, a, b matrix.Layout, beta float64, c matrix.Layout) error

// job submits the blocks of one product.
type job struct {
	h *engine.Handle
	plan
	workspace
	multiply multiplier
}

func buffer[T any](v engine.View) accel.Buffer[T] { return accel.Buffer[T](engine.Typed[T](v)) }

// operand is a matrix whose rows are lines along k, with its pieces.
type operand struct {
	order
	lines  int // with those of zeros that follow
	plain  matrix.Layout
	scales accel.Buffer[scale]
	pieces matrix.Layout
}

// steps returns a range of k of the pieces.
func (o *operand) steps(first, count int) matrix.Layout {
	return o.pieces.View(halfSize, 0, first, o.lines, count)
}

// prepare submits the splitting of m's rows.
func (j *job) prepare(m matrix.Layout, at order, scales, memory engine.View) (*operand, error) {
	lines, _ := m.Dims()
	lines = roundUp(lines, lineUnit)
	o := &operand{order: at, lines: lines, plain: m, scales: buffer[scale](scales)}
	s := source{int32(m.Rows), int32(m.Cols), m.Stride, !m.Transposed}
	if s.alongK {
		o.pieces = matrix.New(memory, halfSize, lines, at.end, at.end)
	} else {
		o.pieces = matrix.New(memory, halfSize, at.end, lines, roundUp(lines, strideUnit)).T()
	}
	step := o.pieces.Stepped().ColStep
	places := pieces{
		stride: o.pieces.Stride / run, hasWhole: at.whole != absent, sampleBits: j.sampleBits,
		lead: at.lead * step / run, rest: at.rest * step / run, whole: max(at.whole, 0) * step / run, sizes: at.sizes * step / run,
	}

	h, data, parts := (*accel.Handle)(j.h), buffer[float32](m.Data), buffer[squares](j.parts)
	if err := launchMeasure(h, accel.Groups(s.turn(lines/groupSide, j.slices)), s, lines, j.slice, data, parts); err != nil {
		return nil, err
	}
	if err := launchChooseScale(h, accel.Threads(lines), lines, j.slices, parts, o.scales); err != nil {
		return nil, err
	}
	x, y := s.turn(lines, j.depth)
	return o, launchSplit(h, accel.Threads(x/run, y), s, data, o.scales, places, buffer[halves](memory))
}

// block submits c = alpha·a·bᵀ + beta·c. Only its last launch writes c.
func (j *job) block(alpha float64, a, b *operand, beta float64, c matrix.Layout) error {
	padded := func(memory engine.View) matrix.Layout {
		return matrix.New(memory, singleSize, a.lines, b.lines, b.lines)
	}
	h, sums := (*accel.Handle)(j.h), padded(j.sums)
	huge, hopeful, rejected := buffer[bool](j.huge), buffer[bool](j.hopeful), buffer[bool](j.rejected)
	r := results{rows: c.Rows, cols: c.Cols, runs: b.lines / run, tilesAcross: ceilDiv(c.Cols, tileSide)}
	tiles := accel.Groups(r.tilesAcross, ceilDiv(c.Rows, tileSide))

	if err := j.multiply(j.h, driver.Float16, 1, a.steps(a.sizes, j.sampled()), b.steps(b.sizes, j.sampled()).T(), 0, padded(j.sizes)); err != nil {
		return err
	}
	if err := launchScreen(h, tiles, r, float32(int(1)<<j.sampleBits), a.scales, b.scales, buffer[singles](j.sizes), huge, hopeful); err != nil {
		return err
	}
	if err := j.addPieces(a.steps(a.lead, 2*j.depth), b.steps(b.rest, 2*j.depth).T(), 0, 0, sums); err != nil {
		return err
	}
	if err := j.addPieces(a.steps(a.lead, j.depth), b.steps(b.lead, j.depth).T(), j.slice, 1, sums); err != nil {
		return err
	}
	_, k := a.plain.Dims()
	if err := launchJudge(h, tiles, r, float32(k), a.scales, b.scales, buffer[singles](j.sums), huge, hopeful, rejected); err != nil {
		return err
	}
	// No order of adding in float32 is as accurate as every other, and cuBLAS's depends on the shape.
	// So tiles are redone in float64, unless they must overflow as plain arithmetic does.
	inside := sums.View(singleSize, 0, 0, c.Rows, c.Cols)
	if err := redo(j.h, driver.Float64, a.plain, b.plain.T(), inside, j.rejected, j.panels); err != nil {
		return err
	}
	if err := redo(j.h, driver.Float32, a.plain, b.plain.T(), inside, j.huge, j.panels); err != nil {
		return err
	}
	return launchFinish(h, accel.Threads(c.Cols, ceilDiv(c.Rows, run)), r, a.scales, b.scales, buffer[float32](j.sums), huge, rejected,
		float32(alpha), float32(beta), buffer[float32](c.Data), c.Operand().Stride)
}

// addPieces submits the hopeful tiles, at least, of sums = a·b + beta·sums. Unless slice is zero, the
// matrix units take only so many steps of k at a time.
func (j *job) addPieces(a, b matrix.Layout, slice int, beta float64, sums matrix.Layout) (err error) {
	_, k := a.Dims()
	masked, stretch := owngemm.HasMaskedHalves(&j.h.DeviceOf().Info), cmp.Or(slice, k)
	if masked && slice > 0 {
		stretch = j.stretch()
	}
	for l := 0; l < k && err == nil; l, beta = l+stretch, 1 {
		steps := min(stretch, k-l)
		left, right := a.View(halfSize, 0, l, sums.Rows, steps), b.View(halfSize, l, 0, steps, sums.Cols)
		if masked {
			g, operands := describe(driver.Float16, left, right, beta, sums)
			err = owngemm.RunMaskedHalves(j.h, g, operands, j.hopeful, slice)
		} else {
			err = j.multiply(j.h, driver.Float16, 1, left, right, beta, sums)
		}
	}
	return err
}

// redo submits some tiles of sums = a·b, in the arithmetic of one type. Tests replace it on the CPU,
// which cannot run those kernels.
var redo = func(h *engine.Handle, arithmetic driver.ElementType, a, b, sums matrix.Layout, mask, scratch engine.View) error {
	g, operands := describe(driver.Float32, a, b, 0, sums)
	return owngemm.RunMaskedSingles(h, g, operands, arithmetic, mask, scratch)
}

func describe(in driver.ElementType, a, b matrix.Layout, beta float64, sums matrix.Layout) (*driver.Gemm, *engine.Operands) {
	g, operands := &driver.Gemm{In: in, Out: driver.Float32, Alpha: 1, Beta: beta}, new(engine.Operands)
	linalg.Describe(g, operands, &a, &b, &sums)
	return g, operands
}
