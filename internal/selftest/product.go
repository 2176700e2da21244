package selftest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

// Product is C = A·Bᵀ on a device, with operands that are random but the same in every run.
type Product interface {
	// Multiply submits the product.
	Multiply() error
	// Verify compares a grid of side×side elements of C, its corners among them, with
	// float64 arithmetic.
	Verify(side int) error
	Free() error
}

type product[In, Out any] struct {
	h       *engine.Handle
	m, n, k int
	in      format[In]
	out     format[Out]
	a, b    operand[In]
	c       engine.View
}

// operand repeats a cycle of random numbers, so that a huge one takes the host little time or memory.
type operand[T any] struct {
	cycle  []T
	device engine.View
}

// cycleLength is prime, so that no two rows start at the same place in the cycle.
const cycleLength = 262139

func (o *operand[T]) upload(h *engine.Handle, f format[T], length int, random *rand.Rand) (err error) {
	o.cycle = make([]T, min(length, cycleLength))
	for i := range o.cycle {
		o.cycle[i] = f.fromUnit(2*random.Float64() - 1)
	}
	o.device, err = engine.Alloc[T](h, length, false)
	for done := 0; done < length && err == nil; done += len(o.cycle) {
		count := min(len(o.cycle), length-done)
		err = slice[T](o.device, done, done+count).Write(engine.Bytes(o.cycle[:count]))
	}
	return err
}

func (o *operand[T]) at(i int) T { return o.cycle[i%cycleLength] }

func (p *product[In, Out]) allocate() (err error) {
	random := rand.New(rand.NewPCG(1, 2))
	if err := p.a.upload(p.h, p.in, p.m*p.k, random); err != nil {
		return err
	}
	if err := p.b.upload(p.h, p.in, p.n*p.k, random); err != nil {
		return err
	}
	if p.c, err = engine.Alloc[Out](p.h, p.m*p.n, false); err != nil {
		return err
	}
	// These bytes are NaN in every float type, so a C that is read, or left unwritten, shows.
	return p.h.Fill(p.c, 0xff)
}

func (p *product[In, Out]) Multiply() error {
	g := driver.Gemm{
		In: p.in.kind, Out: p.out.kind, M: p.m, N: p.n, K: p.k, Alpha: 1,
		A: driver.Matrix{Stride: p.k}, B: driver.Matrix{Stride: p.k, Transposed: true}, C: driver.Matrix{Stride: p.n},
	}
	return owngemm.Submit(p.h, &g, &engine.Operands{A: p.a.device, B: p.b.device, C: p.c})
}

func (p *product[In, Out]) Verify(side int) error {
	random := rand.New(rand.NewPCG(3, 4))
	row, cols := make([]Out, p.n), sample(random, p.n, side)
	for _, i := range sample(random, p.m, side) {
		if err := slice[Out](p.c, i*p.n, (i+1)*p.n).Read(context.Background(), engine.Bytes(row)); err != nil {
			return err
		}
		for _, j := range cols {
			want, tolerance := p.expected(i, j)
			if got := p.out.widen(row[j]); math.IsNaN(got) || math.Abs(got-want) > tolerance {
				return fmt.Errorf("element (%d, %d) of a %d×%d product is %.9g, and should be %.9g ± %.2g", i, j, p.m, p.n, got, want, tolerance)
			}
		}
	}
	return nil
}

// expected allows for the rounding of the result, and for a sum in any order, even one that
// truncates as matrix units do. At a small depth it does not allow for inputs of lowered precision.
func (p *product[In, Out]) expected(i, j int) (sum, tolerance float64) {
	var magnitude float64
	for step := range p.k {
		term := p.in.widen(p.a.at(i*p.k+step)) * p.in.widen(p.b.at(j*p.k+step))
		sum += term
		magnitude += math.Abs(term)
	}
	return sum, p.out.epsilon*math.Abs(sum) + p.out.sumEpsilon*magnitude*(4+math.Sqrt(float64(p.k)))
}

// sample returns the first and the last index below n, and random others up to count in all.
func sample(random *rand.Rand, n, count int) []int {
	indices := []int{0, n - 1}
	for _, inner := range random.Perm(max(n-2, 0)) {
		if len(indices) < count {
			indices = append(indices, inner+1)
		}
	}
	return indices
}

func (p *product[In, Out]) Free() error {
	return errors.Join(p.a.device.Free(), p.b.device.Free(), p.c.Free())
}
