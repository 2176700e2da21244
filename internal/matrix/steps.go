package matrix

import "github.com/accel/accel/driver"

// Stepped is a matrix whose element (i, j) is number Start + i·RowStep + j·ColStep of its buffer.
type Stepped struct {
	Start, RowStep, ColStep int
	Conj                    bool // it stands for its conjugate; never set for a result
}

// Stepped describes a matrix that is not empty.
func (l *Layout) Stepped() Stepped { return SteppedOf(l.Operand(), l.Conjugated) }

// SteppedOf describes a driver's operand.
func SteppedOf(m driver.Matrix, conj bool) Stepped {
	s := Stepped{RowStep: m.Stride, ColStep: 1, Conj: conj}
	if m.Transposed {
		s.RowStep, s.ColStep = s.ColStep, s.RowStep
	}
	return s
}

// At returns the number of element (i, j).
func (s Stepped) At(i, j int) int { return s.Start + i*s.RowStep + j*s.ColStep }

// Part is some of a matrix. A triangle includes the diagonal.
type Part uint8

// The parts.
const (
	Whole Part = iota
	Upper
	Lower
)

// Transposed returns where the part lies in the transpose.
func (p Part) Transposed() Part { return [...]Part{Whole: Whole, Upper: Lower, Lower: Upper}[p] }

// Blend describes Dst = Alpha·Src + Beta·Dst on a part of two Rows×Cols matrices, which are not
// empty, and whose steps are positive. They share no element, unless they are the same.
//
// Dst is not read if Beta is zero. Alpha is zero only if Beta is, and then Src is not read. A
// real scalar scales the halves of a complex number apart, and a plain copy keeps every bit.
type Blend struct {
	Type         driver.ElementType
	Rows, Cols   int
	Part         Part
	RealDiagonal bool // the imaginary parts on Dst's diagonal become zero
	Alpha, Beta  complex128
	Src, Dst     Stepped
}

// The largest N of a [Triangular].
const (
	MaxTriangle = 64
	MaxColumn   = 256 // on a GPU, in a solution for one column
)

// Triangular describes B = A·B, or B = A⁻¹·B, where A is the lower triangle of an N×N matrix and
// B is N×Cols. Neither is empty, and Type has at least 32 bits.
//
// In a product on a GPU, N may also be a multiple of MaxTriangle. A is then only its triangles of that size.
type Triangular struct {
	Type    driver.ElementType
	N, Cols int
	Solve   bool
	Unit    bool // A's diagonal is not read, and is taken for ones
	A, B    Stepped
}

// Use says how the entries of a triangle enter a product.
type Use uint8

// The uses.
const (
	Unused Use = iota
	Plain
	Conjugated
)

// Diagonal says what a triangle's diagonal stands for.
type Diagonal uint8

// The diagonals.
const (
	AsStored Diagonal = iota // but conjugated if the other entries are
	RealParts
	Ones
)

// HalfProduct describes Y = Alpha·M·X + Beta·Y for vectors of N elements, where M is made of a
// triangle whose rows are Stride apart, its mirror image, or both. Y may be X. N and Alpha are not
// zero, and Type has at least 32 bits.
type HalfProduct struct {
	Type             driver.ElementType
	N, Stride        int
	Part             Part
	Direct, Mirrored Use
	Diagonal         Diagonal
	Alpha, Beta      complex128
	X, Y             Stepped // columns
}
