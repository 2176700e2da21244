package linalg

import (
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/matrix"
)

// structure is what a triangle stands for.
type structure uint8

const (
	triangularMatrix structure = iota
	symmetricMatrix
	hermitianMatrix
)

// inOnePass reports whether halfTimesVector serves. A processor's cache makes up for reading a block twice.
func (j Job) inOnePass(a Triangle, x, y matrix.Layout) bool {
	_, cols := x.Dims()
	return cols == 1 && !j.onProcessor() && blaskernel.Reaches(j.Type.Size(), a.Data, x.Data, y.Data)
}

// halfTimesVector computes y = alpha·a·x + beta·y in one pass over a. y may be x.
func (j Job) halfTimesVector(s structure, alpha complex128, a Triangle, x matrix.Layout, beta complex128, y matrix.Layout) error {
	use, opposite := matrix.Plain, matrix.Conjugated
	if a.Conjugated {
		use, opposite = opposite, use
	}
	p := matrix.HalfProduct{
		Type: j.Type, N: a.Rows, Stride: a.Operand().Stride, Part: a.Part, Direct: use,
		Alpha: alpha, Beta: beta, X: x.Stepped(), Y: y.Stepped(),
	}
	switch {
	case s == symmetricMatrix:
		p.Mirrored = p.Direct
	case s == hermitianMatrix:
		p.Mirrored, p.Diagonal = opposite, matrix.RealParts
	case a.Unit:
		p.Diagonal = matrix.Ones
	}
	if a.Transposed {
		p.Part, p.Direct, p.Mirrored = p.Part.Transposed(), p.Mirrored, p.Direct
	}
	return blaskernel.HalfProduct(j.handle(), p, a.Data, x.Data, y.Data)
}
