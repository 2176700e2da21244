package blaskernel

import (
	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// ErrOutOfReach refuses a matrix for which [Reaches] is false.
var ErrOutOfReach = driver.Errorf(driver.ErrUnsupported, "a matrix spans too many elements")

// Products submits a batch, whose K may be zero, and whose operands may be conjugated as they lie. It
// suits products that are small, or too narrow for tiles.
func Products(h *accel.Handle, b driver.Batch, o engine.Operands) error {
	if !Reaches(b.In.Size(), o.A, o.B) || !Reaches(b.Out.Size(), o.C) {
		return inHalves(h, b, o)
	}
	type pair struct{ in, out driver.ElementType }
	submit := productsOf[int8, int32, int32]
	switch (pair{b.In, b.Out}) {
	case pair{driver.Float16, driver.Float16}:
		submit = productsOf[f16, f16, float32]
	case pair{driver.Float16, driver.Float32}:
		submit = productsOf[f16, float32, float32]
	case pair{driver.BFloat16, driver.BFloat16}:
		submit = productsOf[bf16, bf16, float32]
	case pair{driver.BFloat16, driver.Float32}:
		submit = productsOf[bf16, float32, float32]
	case pair{driver.Float32, driver.Float32}:
		submit = productsOf[float32, float32, float32]
	case pair{driver.Float64, driver.Float64}:
		submit = productsOf[float64, float64, float64]
	case pair{driver.Complex64, driver.Complex64}:
		submit = productsOf[complex64, complex64, complex64]
	case pair{driver.Complex128, driver.Complex128}:
		submit = productsOf[complex128, complex128, complex128]
	}
	return submit(h, b, o)
}

func inHalves(h *accel.Handle, b driver.Batch, o engine.Operands) error {
	if b.Count == 1 {
		return ErrOutOfReach
	}
	run := func(first, count int) error {
		part := func(v engine.View, step int) engine.View { return v.Sub(first*step, v.Size()-(b.Count-count)*step) }
		half, size := b, b.In.Size()
		half.Count = count
		return Products(h, half, engine.Operands{A: part(o.A, b.StepA*size), B: part(o.B, b.StepB*size), C: part(o.C, b.StepC*b.Out.Size())})
	}
	if err := run(0, b.Count/2); err != nil {
		return err
	}
	return run(b.Count/2, b.Count-b.Count/2)
}

// Deep is the least K at which a lone product, of elements of at least 32 bits, is cut into slices.
const Deep = 256

func batchingOf(b *driver.Batch) batching {
	of := func(m driver.Matrix, conj bool, step int) steps { return stepsOf(matrix.SteppedOf(m, conj), step) }
	return batching{int32(b.Count), int32(b.M), int32(b.N), int32(b.K), of(b.A, b.ConjA, b.StepA), of(b.B, b.ConjB, b.StepB), of(b.C, false, b.StepC)}
}

func productsOf[In, Out any, S sum](h *accel.Handle, b driver.Batch, o engine.Operands) error {
	p, alpha, beta := batchingOf(&b), scalar[S](complex(b.Alpha, b.ImagAlpha)), scalar[S](complex(b.Beta, b.ImagBeta))
	if b.K == 0 {
		alpha = 0 // it may be infinite
	}
	sliced := b.Count == 1 && b.K >= Deep && b.In.Size() >= 4
	if sliced && p.m > p.n || !sliced && p.m == 1 { // Cᵀ = Bᵀ·Aᵀ
		p.m, p.n, p.a, p.b, p.c, o.A, o.B = p.n, p.m, p.b.turned(), p.a.turned(), p.c.turned(), o.B, o.A
	}
	if sliced {
		return inSlices(h, p, alpha, buffer[In](o.A), buffer[In](o.B), beta, buffer[Out](o.C))
	}
	own := blocks
	switch {
	case (*engine.Handle)(h).DeviceOf().Info.Type == driver.CPU: // where a compile is dear, and the patch matters little
	case p.n == 1 && p.k > 4:
		own = dots
	case p.k <= 2 || max(min(p.m, p.n), p.k) <= 8 && (p.count > 1 || p.n <= 2):
		own = few
	case p.count == 1:
		own = tallestFor[In](p.m)
	}
	return products(h, own, p, 1, alpha, buffer[In](o.A), buffer[In](o.B), beta, buffer[Out](o.C))
}

// tallestFor returns the patch that loads least for each term. Wider types have no registers for strips.
func tallestFor[In any](rows int32) patch {
	if _, ok := any(new(In)).(*float32); ok && int(rows) > blocks.rows {
		return strips
	}
	return blocks
}

// products launches a batch, with abreast as for [tile].
func products[In, Out any, S sum](h *accel.Handle, own patch, p batching, abreast int, alpha S, a, b accel.Buffer[In], beta S, c accel.Buffer[Out]) error {
	launch := launchProductsOfBlocks[In, Out, S]
	switch own {
	case dots:
		launch = launchProductsOfDots[In, Out, S]
	case few:
		launch = launchProductsOfFew[In, Out, S]
	case strips:
		launch = launchProductsOfStrips[In, Out, S]
	}
	const squareEnough = 32
	down, widest := cover(int(p.m), own.rows), squareEnough
	if p.count == 1 {
		widest = max(widest, groupThreads/down)
	}
	in, grid := tile(int(p.count), down, cover(int(p.n), own.cols), widest, abreast)
	return launch(h, grid, p, in, alpha, a, b, beta, c)
}

const (
	threadsPerUnit, leastTerms = 1536, 32 // of a product in slices
	// Where the terms of a wide B adjoin, up to so many neighbouring threads take neighbouring terms. Each
	// must have enough of them to outweigh the sums that it stores.
	termsAbreast, termsPerPart = 64, 128
	// More than mostParts slices are first added up into so many.
	mostParts, folded = 1024, 256
)

// inSlices deals the terms of one product out to a batch of them, which fills the device, and adds
// those up. The order of the sums depends only on the shape and the device.
func inSlices[In, Out any, S sum](h *accel.Handle, p batching, alpha S, a, b accel.Buffer[In], beta S, c accel.Buffer[Out]) error {
	handle, own, size := (*engine.Handle)(h), tallestFor[In](p.m), p.m*p.n
	wanted := handle.DeviceOf().Info.Limits.ComputeUnits * threadsPerUnit / (cover(int(p.m), own.rows) * cover(int(p.n), own.cols))
	count, abreast := min(int32(wanted), p.k/leastTerms), int32(1)
	if p.b.row == 1 && p.n > termsAbreast {
		abreast = min(termsAbreast, p.k/termsPerPart)
	}
	count = max(count/abreast, 1) * abreast
	slices := batching{count, p.m, p.n, 0, p.a, p.b, steps{number: size, row: p.n, col: 1}}
	room := count * size
	switch {
	case count > mostParts:
		slices.count -= count % folded
		room += folded * size
	case abreast > 1:
		slices.c = steps{number: 1, row: p.n * count, col: count}
	}
	slices.k = p.k / slices.count
	slices.a.number, slices.a.col, slices.b.number, slices.b.row = p.a.col, slices.count*p.a.col, p.b.row, slices.count*p.b.row

	return handle.WithScratch(int(room)*engine.SizeOf[S](), func(scratch engine.View) error {
		parts, sums := buffer[S](scratch), parting{slices.count, p.m, p.n, slices.c, p.c}
		err := products(h, own, slices, int(abreast), S(1), a, b, 0, parts)
		if rest := slices; err == nil && p.k%slices.count > 0 {
			rest.count, rest.k, rest.a.start, rest.b.start = p.k%slices.count, 1, slices.k*slices.a.col, slices.k*slices.b.row
			err = products(h, own, rest, int(abreast), S(1), a, b, 1, parts)
		}
		if err == nil && count > mostParts {
			fold := parting{slices.count / folded, 1, folded * size, steps{number: folded * size, col: 1}, steps{start: count * size, col: 1}}
			err, sums.parts, sums.from.start = launchAddParts(h, fold.grid(), fold, S(1), parts, 0, parts), folded, fold.to.start
		}
		if err != nil {
			return err
		}
		return launchAddParts(h, sums.grid(), sums, alpha, parts, beta, c)
	})
}
