package trial

import (
	"math"

	"github.com/accel/accel/kernel"
)

// Rounded returns the product as float64 computes it.
func (p *Problem) Rounded() []float32 {
	c, columns := make([]float32, p.M*p.N), Transposed(p.B, p.N)
	for at := range c {
		sum, _ := dot(p.A[at/p.N*p.K:][:p.K], columns[at%p.N*p.K:])
		c[at] = float32(sum)
	}
	return c
}

// Sequential returns the product as SGEMM mostly computes it: one fused multiply-add after another.
func (p *Problem) Sequential() []float32 {
	c := make([]float32, p.M*p.N)
	for i := range p.M {
		for l, x := range p.A[i*p.K:][:p.K] {
			for j, y := range p.B[l*p.N:][:p.N] {
				c[i*p.N+j] = kernel.FMA(x, y, c[i*p.N+j])
			}
		}
	}
	return c
}

// Reference knows a problem's product.
type Reference struct {
	*Problem
	known              []element
	normsOfA, normsOfB []float64
}

type element struct {
	at          int
	exact, size float64 // size is its |A|·|B|
}

// mostLines bounds the rows and the columns whose elements are computed in float64.
const mostLines = 96

// Reference computes a lattice of the product's elements in float64.
func (p *Problem) Reference() *Reference {
	r := &Reference{Problem: p, normsOfA: make([]float64, p.M), normsOfB: make([]float64, p.N)}
	for i := range p.M {
		r.normsOfA[i], _ = dot(p.A[i*p.K:][:p.K], p.A[i*p.K:])
	}
	for l := range p.K {
		for j, x := range p.B[l*p.N:][:p.N] {
			r.normsOfB[j] += float64(x) * float64(x)
		}
	}
	for _, norms := range [][]float64{r.normsOfA, r.normsOfB} {
		for i := range norms {
			norms[i] = math.Sqrt(norms[i])
		}
	}
	column := make([]float32, p.K)
	for j := 0; j < p.N; j += (p.N-1)/mostLines + 1 {
		for l := range column {
			column[l] = p.B[l*p.N+j]
		}
		for i := 0; i < p.M; i += (p.M-1)/mostLines + 1 {
			exact, size := dot(p.A[i*p.K:][:p.K], column)
			r.known = append(r.known, element{i*p.N + j, exact, size})
		}
	}
	return r
}

// Errors are those of a product's elements, each as a share of its |A|·|B|.
type Errors struct{ Largest, RMS float64 }

// Comparison says how a split product did beside a plain one.
type Comparison struct {
	Split, Plain Errors
	// Wrong counts the elements that no rounding explains, such as an infinity or a NaN in only one product.
	Wrong int
}

// Ratio returns the split product's error over the plain one's, by the measure that favours it less.
func (c Comparison) Ratio() float64 {
	if c.Split == c.Plain {
		return 1
	}
	return max(c.Split.Largest/c.Plain.Largest, c.Split.RMS/c.Plain.RMS)
}

// Compare measures two dense results.
func (r *Reference) Compare(split, plain []float32) (c Comparison) {
	k := float64(r.K)
	for i, normOfA := range r.normsOfA {
		for j, normOfB := range r.normsOfB {
			x, y := float64(split[i*r.N+j]), float64(plain[i*r.N+j])
			same := x == y || math.IsNaN(x) && math.IsNaN(y)
			if !same && (!isFinite(x-y) || math.Abs(x-y) > k*(0x1p-24*normOfA*normOfB+math.SmallestNonzeroFloat32)) {
				c.Wrong++
			}
		}
	}
	c.Split, c.Plain = r.errorsOf(split), r.errorsOf(plain)
	return c
}

func (r *Reference) errorsOf(product []float32) (e Errors) {
	var squares float64
	for _, known := range r.known {
		if miss := math.Abs(float64(product[known.at]) - known.exact); miss > 0 && isFinite(miss) {
			share := miss / known.size
			e.Largest, squares = max(e.Largest, share), squares+share*share
		}
	}
	e.RMS = math.Sqrt(squares / float64(len(r.known)))
	return e
}

func dot(a, b []float32) (sum, size float64) {
	for l, x := range a {
		term := float64(x) * float64(b[l])
		sum, size = sum+term, size+math.Abs(term)
	}
	return sum, size
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
