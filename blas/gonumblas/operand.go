package gonumblas

import (
	"unsafe"

	gonum "gonum.org/v1/gonum/blas"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/parallel"
)

// An operand is a matrix or a vector in the caller's memory. A vector is one column.
type operand[T blas.Number] struct {
	data               []T
	rows, cols, stride int // as stored
	reversed           bool
	trans              gonum.Transpose
	uplo               gonum.Uplo // the part that the call may touch
	read, written      bool
}

func vector[T blas.Number](n int, data []T, inc int) operand[T] {
	return operand[T]{data: data, rows: n, cols: 1, stride: max(inc, -inc), reversed: inc < 0, trans: gonum.NoTrans, uplo: gonum.All, read: true}
}

// general takes the shape that the matrix has once trans has been applied.
func general[T blas.Number](trans gonum.Transpose, rows, cols int, data []T, stride int) operand[T] {
	if trans != gonum.NoTrans {
		rows, cols = cols, rows
	}
	return operand[T]{data: data, rows: rows, cols: cols, stride: stride, trans: trans, uplo: gonum.All, read: true}
}

func triangle[T blas.Number](uplo gonum.Uplo, trans gonum.Transpose, n int, data []T, stride int) operand[T] {
	o := general(trans, n, n, data, stride)
	if o.uplo = uplo; uplo == gonum.All {
		o.uplo = 0 // which is refused, as gonum refuses All
	}
	return o
}

// result marks the operand as written, and says whether it is read too.
func (o operand[T]) result(read bool) operand[T] {
	o.read, o.written = read, true
	return o
}

// fit cuts the data down to the operand. It fails for one that is empty, or that gonum would refuse.
func (o *operand[T]) fit() bool {
	switch {
	case o.trans != gonum.NoTrans && o.trans != gonum.Trans && o.trans != gonum.ConjTrans,
		o.uplo != gonum.All && o.uplo != gonum.Upper && o.uplo != gonum.Lower,
		o.rows <= 0 || o.cols <= 0 || o.stride < o.cols || len(o.data) < o.cols || o.rows-1 > (len(o.data)-o.cols)/o.stride:
		return false
	}
	o.data = o.data[:(o.rows-1)*o.stride+o.cols]
	return true
}

func (o *operand[T]) overlaps(other *operand[T]) bool {
	size := engine.SizeOf[T]()
	distance := int(uintptr(unsafe.Pointer(&other.data[0])) - uintptr(unsafe.Pointer(&o.data[0])))
	footprint := func(o *operand[T]) matrix.Footprint { return matrix.NewFootprint(o.rows, o.cols*size, o.stride*size) }
	return distance < len(o.data)*size && -distance < len(other.data)*size && footprint(o).Meets(footprint(other), distance)
}

// eachRun calls f, on several threads if that pays, with the runs of the caller's elements and
// their places in a dense copy. What lies between them may belong to another goroutine.
func (o *operand[T]) eachRun(dense []T, f func(own, dense []T)) {
	const perThread, mostThreads = 1 << 20, 16 // bytes, and enough to fill the memory bus
	rows := func(first, end int) {
		if o.stride == o.cols && o.uplo == gonum.All {
			f(o.data[first*o.cols:end*o.cols], dense[first*o.cols:end*o.cols])
			return
		}
		for i := first; i < end; i++ {
			left, right := 0, o.cols
			switch o.uplo {
			case gonum.Upper:
				left = i
			case gonum.Lower:
				right = i + 1
			}
			f(o.data[i*o.stride:][left:right], dense[i*o.cols:][left:right])
		}
	}
	parallel.Ranges(o.rows, min(o.rows*o.cols/(perThread/engine.SizeOf[T]()), mostThreads), rows)
}

// placed is an operand in a buffer of the device.
type placed[T blas.Number] struct {
	*operand[T]
	buffer accel.Buffer[T]
	stride int
}

func (p placed[T]) vector() blas.Vector[T] {
	if p.reversed {
		return blas.StridedVec(p.rows, -p.stride, p.buffer)
	}
	return blas.StridedVec(p.rows, p.stride, p.buffer)
}

func (p placed[T]) matrix() blas.Matrix[T] {
	switch m := blas.StridedMat(p.rows, p.cols, p.stride, p.buffer); p.trans {
	case gonum.Trans:
		return m.T()
	case gonum.ConjTrans:
		return m.H()
	default:
		return m
	}
}

func (p placed[T]) triangle(diag gonum.Diag) blas.Triangle[T] {
	t := p.matrix().Lower()
	if (p.uplo == gonum.Upper) == (p.trans == gonum.NoTrans) {
		t = p.matrix().Upper()
	}
	if diag == gonum.Unit {
		return t.Unit()
	}
	return t
}
