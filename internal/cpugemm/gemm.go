// Package cpugemm multiplies matrices that are held in Go slices.
package cpugemm

import (
	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
)

// Element is a type that a matrix can hold.
type Element interface {
	float64 | float32 | float16.Float16 | bfloat16.BFloat16 | int8 | int32
}

// Level chooses among the implementations.
type Level int

// The levels, which are the CPU back end's debug levels.
const (
	Tuned     Level = iota // the best kernels for this processor
	Portable               // the same blocking, with kernels in Go
	Reference              // three loops
)

// Matrix is a row-major operand.
type Matrix[T Element] struct {
	Data       []T
	Stride     int  // elements from one stored row to the next
	Transposed bool // the product uses the transpose of what is stored
}

// Product describes C = Alpha·A·B + Beta·C, where A is M×K and B is K×N.
//
// In and Out are one floating-point type, a 16-bit float and float32, or int8 and int32.
// C overlaps neither A nor B, and is not transposed. It is not read when Beta is zero, nor are
// A and B when Alpha is.
type Product[In, Out Element] struct {
	M, N, K     int
	Alpha, Beta float64
	A, B        Matrix[In]
	C           Matrix[Out]
}

// Compute stores the product in C.
func (p *Product[In, Out]) Compute(Level) { p.reference() }

// Kernels names the kernels of the Tuned level.
func Kernels() string { return "portable" }
