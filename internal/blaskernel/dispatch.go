// Package blaskernel holds the Go kernels of package blas, and launches them from the descriptions
// that a driver would get. Each costs a compile when it is first used, so they are few and general.
package blaskernel

import (
	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/element"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/norm"
)

//go:generate go run github.com/accel/accel/internal/translate/gen

// Kernels launches the kernels for one floating-point or complex type.
type Kernels interface {
	// Vector submits any routine. A reduction leaves its value in the result.
	Vector(*accel.Handle, driver.VectorCall, engine.VectorOperands) error
	// Reduce waits for a reduction's value.
	Reduce(*accel.Handle, driver.VectorCall, engine.VectorOperands) (element.Value, error)
	Blend(h *accel.Handle, b matrix.Blend, src, dst engine.View) error
}

// For returns the kernels for elements of type t.
func For(t driver.ElementType) Kernels {
	switch t {
	case driver.Float16:
		return kernels[f16, float32, float32]{}
	case driver.BFloat16:
		return kernels[bf16, float32, float32]{}
	case driver.Float32:
		return kernels[float32, float32, float32]{}
	case driver.Float64:
		return kernels[float64, float64, float64]{}
	case driver.Complex64:
		return kernels[complex64, complex64, float32]{}
	}
	return kernels[complex128, complex128, float64]{}
}

// kernels has Ts as elements, keeps sums in Ss, and has Fs as the real numbers among those.
type kernels[T any, S sum, F norm.Float] struct{}

func buffer[T any](v engine.View) accel.Buffer[T] { return accel.Buffer[T](engine.Typed[T](v)) }

func scalar[S sum](value complex128) (out S) {
	switch p := any(&out).(type) {
	case *float32:
		*p = float32(real(value))
	case *float64:
		*p = real(value)
	case *complex64:
		*p = complex64(value)
	case *complex128:
		*p = value
	case *int32:
		*p = int32(real(value))
	}
	return out
}

func valueOf[F norm.Float, S sum](x S) element.Value {
	re, im, _ := halvesOf[F](x)
	return element.Value{Number: complex(float64(re), float64(im))}
}

func walkOf(n, inc int) walk { return walk{max(-inc, 0) * (n - 1), inc} }

func cover(n, each int) int { return (n-1)/each + 1 }

func packsOf(n int) accel.Grid { return accel.Threads(cover(n, pack)) }

// leastPacked is the length from which a second launch, for the last few elements, is repaid.
const leastPacked = 1 << 22

func packable(c *driver.VectorCall) bool { return c.X.Inc == 1 && c.Y.Inc == 1 && !c.Type.IsComplex() }

func isPackedDot(c *driver.VectorCall) bool {
	return c.Routine == driver.Dot && c.N%pack == 0 && packable(c)
}

// inPacks does all of a long Scal or Axpy but its last few elements, and leaves those in c and o.
func (kernels[T, S, F]) inPacks(h *accel.Handle, c *driver.VectorCall, o *engine.VectorOperands) error {
	packs, rest := c.N/pack, c.N%pack*c.Type.Size()
	take := func(v *engine.View) accel.Buffer[[pack]T] {
		whole := v.Sub(0, max(v.Size()-rest, 0))
		*v = v.Sub(whole.Size(), v.Size()-whole.Size())
		return buffer[[pack]T](whole)
	}
	c.N %= pack
	return launchUpdatePacks(h, accel.Threads(packs), c.Routine, scalar[S](c.Alpha), take(&o.X), take(&o.Y))
}

func (k kernels[T, S, F]) Vector(h *accel.Handle, c driver.VectorCall, o engine.VectorOperands) error {
	if c.Routine <= driver.Axpy && c.N >= leastPacked && packable(&c) {
		if err := k.inPacks(h, &c, &o); err != nil || c.N == 0 {
			return err
		}
	}
	if isPackedDot(&c) {
		return launchDotPacksInto(h, accel.Threads(c.N/pack), buffer[S](o.Result), buffer[[pack]T](o.X), buffer[[pack]T](o.Y))
	}
	x, inX, y, inY := buffer[T](o.X), walkOf(c.N, c.X.Inc), buffer[T](o.Y), walkOf(c.N, c.Y.Inc)
	each, groups := accel.Threads(c.N), accel.Groups(cover(c.N, perGroup))
	switch handle := (*engine.Handle)(h); c.Routine {
	case driver.Scal, driver.Axpy, driver.Copy:
		return launchUpdate(h, groups, c.Routine, c.N, scalar[S](c.Alpha), c.ConjX, x, inX, y, inY)
	case driver.Swap, driver.Rot:
		return launchExchange(h, groups, c.Routine == driver.Rot, c.N, scalar[S](c.Alpha), scalar[S](c.Beta), x, inX, y, inY)
	case driver.Dot:
		return launchDotInto(h, each, buffer[S](o.Result), c.ConjX, x, inX, y, inY)
	case driver.Asum:
		return launchSizesInto(h, each, buffer[F](o.Result), x, inX)
	case driver.Nrm2:
		return handle.WithScratch(engine.SizeOf[norm.Squares[F]](), func(scratch engine.View) error {
			if err := launchSquaresInto(h, packsOf(c.N), buffer[norm.Squares[F]](scratch), c.N, x, inX); err != nil {
				return err
			}
			return launchRoot(h, accel.Threads(1), buffer[norm.Squares[F]](scratch), buffer[F](o.Result))
		})
	default:
		return handle.WithScratch(engine.SizeOf[candidate[F]](), func(scratch engine.View) error {
			if err := launchLargestInto(h, packsOf(c.N), buffer[candidate[F]](scratch), c.N, x, inX); err != nil {
				return err
			}
			return handle.Copy(o.Result, scratch.Sub(0, o.Result.Size()), 1, false)
		})
	}
}

func (kernels[T, S, F]) Reduce(h *accel.Handle, c driver.VectorCall, o engine.VectorOperands) (element.Value, error) {
	if isPackedDot(&c) {
		total, err := launchDotPacks[T, S](h, accel.Threads(c.N/pack), buffer[[pack]T](o.X), buffer[[pack]T](o.Y))
		return valueOf[F](total), err
	}
	switch each, x, inX := accel.Threads(c.N), buffer[T](o.X), walkOf(c.N, c.X.Inc); c.Routine {
	case driver.Dot:
		total, err := launchDot[T, S](h, each, c.ConjX, x, inX, buffer[T](o.Y), walkOf(c.N, c.Y.Inc))
		return valueOf[F](total), err
	case driver.Asum:
		total, err := launchSizes[T, F](h, each, x, inX)
		return valueOf[F](total), err
	case driver.Nrm2:
		total, err := launchSquares[T, F](h, packsOf(c.N), c.N, x, inX)
		return valueOf[F](norm.Root(total)), err
	default:
		best, err := launchLargest[T, F](h, packsOf(c.N), c.N, x, inX)
		return element.Value{Integer: int(best.index)}, err
	}
}

func (kernels[T, S, F]) Blend(h *accel.Handle, b matrix.Blend, src, dst engine.View) error {
	alpha, beta, turns := scalar[S](b.Alpha), scalar[S](b.Beta), b.Src.ColStep > b.Src.RowStep
	tiled := turns && min(b.Rows, b.Cols) >= 2*tileSide && b.Type.Size() >= 4 // otherwise too few bytes are in flight
	if b.Part != matrix.Whole || b.RealDiagonal || tiled || !Reaches(b.Type.Size(), src, dst) {
		grid := accel.Groups(cover(b.Cols, tileSide), cover(b.Rows, tileSide))
		return launchBlend(h, grid, blending{b.Rows, b.Cols, b.Part, b.RealDiagonal, b.Src, b.Dst}, alpha, buffer[T](src), beta, buffer[T](dst))
	}
	down, widest := cover(b.Rows, perThread), groupThreads
	if turns { // a group then uses all of each line that it reads
		widest = max(groupThreads/down, min(perThread*b.Type.Size(), tileSide))
	}
	in, grid := tile(1, down, b.Cols, widest, 1)
	return launchBlendDirectly(h, grid, int32(b.Rows), int32(b.Cols), in, alpha, buffer[T](src), stepsOf(b.Src, 0), beta, buffer[T](dst), stepsOf(b.Dst, 0))
}

// Triangular submits t.
func Triangular(h *accel.Handle, t matrix.Triangular, a, b engine.View) error {
	submit := triangularOf[complex128]
	switch t.Type {
	case driver.Float32:
		submit = triangularOf[float32]
	case driver.Float64:
		submit = triangularOf[float64]
	case driver.Complex64:
		submit = triangularOf[complex64]
	}
	return submit(h, t, a, b)
}

func triangularOf[T number](h *accel.Handle, t matrix.Triangular, a, b engine.View) error {
	if (*engine.Handle)(h).DeviceOf().Info.Type == driver.CPU {
		return launchSubstitute(h, accel.Threads(t.Cols), t.Solve, t.Unit, t.N, buffer[T](a), t.A, buffer[T](b), t.B)
	}
	return triangularInGroups[T](h, t, a, b)
}

func triangularInGroups[T number](h *accel.Handle, t matrix.Triangular, a, b engine.View) error {
	if !t.Solve {
		return launchMultiply(h, accel.Groups(cover(t.Cols, abreast), cover(t.N, matrix.MaxTriangle)), t.Unit, min(t.N, matrix.MaxTriangle), t.Cols, buffer[T](a), t.A, buffer[T](b), t.B)
	}
	launch := launchSolve[T]
	if t.Cols == 1 {
		launch = launchSolveColumn[T]
	}
	return launch(h, accel.Threads(t.Cols, t.N), t.Unit, buffer[T](a), t.A, buffer[T](b), t.B)
}

// HalfProduct submits p, whose operands the kernels must reach.
func HalfProduct(h *accel.Handle, p matrix.HalfProduct, a, x, y engine.View) error {
	submit := halfProductOf[complex128]
	switch p.Type {
	case driver.Float32:
		submit = halfProductOf[float32]
	case driver.Float64:
		submit = halfProductOf[float64]
	case driver.Complex64:
		submit = halfProductOf[complex64]
	}
	return submit(h, p, a, x, y)
}

func halfProductOf[T number](h *accel.Handle, p matrix.HalfProduct, a, x, y engine.View) error {
	squares := cover(p.N, halfSide)
	return (*engine.Handle)(h).WithScratch(squares*p.N*p.Type.Size(), func(scratch engine.View) error {
		parts, shape := buffer[T](scratch), halving{int32(p.N), int32(p.Stride), int32(p.X.RowStep), p.Part, p.Direct, p.Mirrored, p.Diagonal, p.X.Conj}
		if err := launchHalfTimesVector(h, accel.Groups(squares, squares), shape, buffer[T](a), buffer[T](x), parts); err != nil {
			return err
		}
		sums := parting{int32(squares), 1, shape.n, steps{number: shape.n, col: 1}, stepsOf(p.Y, 0).turned()}
		return launchAddParts(h, sums.grid(), sums, scalar[T](p.Alpha), parts, scalar[T](p.Beta), buffer[T](y))
	})
}
