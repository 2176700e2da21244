// Package blas does linear algebra on any [accel.Handle], with the semantics of reference BLAS.
package blas

import (
	"math"
	"math/bits"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// Matrix is a two-dimensional view of a buffer. Making one never fails: a shape that does not
// fit is reported, by the argument's name, where the matrix is used.
type Matrix[T any] struct {
	_ [0]*T
	layout
}

// layout describes a matrix as it is stored, row by row.
type layout struct {
	data               engine.View // from the first element to the last; it also carries any fault
	rows, cols, stride int
	transposed         bool
}

// Mat returns the dense row-major matrix at the start of data.
func Mat[T any](rows, cols int, data accel.Buffer[T]) Matrix[T] {
	return Matrix[T]{layout: layout{data: fit(engine.Buffer[T](data).View(), engine.SizeOf[T](), rows, cols, cols), rows: rows, cols: cols, stride: cols}}
}

// Strided returns the row-major matrix at the start of data whose rows are stride elements apart.
// It needs stride×(rows−1)+cols elements.
func Strided[T any](rows, cols, stride int, data accel.Buffer[T]) Matrix[T] {
	return Matrix[T]{layout: layout{data: fit(engine.Buffer[T](data).View(), engine.SizeOf[T](), rows, cols, stride), rows: rows, cols: cols, stride: stride}}
}

// fit cuts data down to a matrix whose elements have the given size.
func fit(data engine.View, element, rows, cols, stride int) engine.View {
	switch {
	case rows < 0 || cols < 0:
		return data.Faultf("its shape %d×%d is negative", rows, cols)
	case stride < cols:
		return data.Faultf("its stride %d is less than its %d columns", stride, cols)
	case rows == 0 || cols == 0:
		return data.Sub(0, 0)
	}
	high, lastRow := bits.Mul(uint(stride), uint(rows-1))
	if high != 0 || lastRow > uint(math.MaxInt-cols) {
		return data.Faultf("%d rows of stride %d overflow an int", rows, stride)
	}
	span := lastRow + uint(cols)
	if high, size := bits.Mul(span, uint(element)); high == 0 && size <= uint(data.Size()) {
		return data.Sub(0, int(size))
	}
	return data.Faultf("%d×%d with stride %d needs %d elements, and its buffer has %d", rows, cols, stride, span, data.Size()/element)
}

func (l *layout) dims() (rows, cols int) {
	if l.transposed {
		return l.cols, l.rows
	}
	return l.rows, l.cols
}

// Dims returns the number of rows and of columns.
func (m Matrix[T]) Dims() (rows, cols int) { return m.dims() }

// T returns the transpose, as a view. Mat(cols, rows, data).T() is a column-major matrix.
func (m Matrix[T]) T() Matrix[T] {
	m.transposed = !m.transposed
	return m
}

// View returns the rows×cols part of m that starts at (row, col).
func (m Matrix[T]) View(row, col, rows, cols int) Matrix[T] {
	if height, width := m.dims(); min(row, col, rows, cols) < 0 || rows > height-row || cols > width-col {
		m.data = m.data.Faultf("View(%d, %d, %d, %d) is outside a %d×%d matrix", row, col, rows, cols, height, width)
	}
	if m.data.Faulty() {
		return m
	}
	if m.transposed {
		row, col, rows, cols = col, row, cols, rows
	}
	element, start := engine.SizeOf[T](), 0
	if rows > 0 && cols > 0 {
		start = (row*m.stride + col) * element
	}
	m.data, m.rows, m.cols = fit(m.data.Sub(start, m.data.Size()-start), element, rows, cols, m.stride), rows, cols
	return m
}

// overlaps reports whether two matrices share a byte. Blocks of one matrix whose rows
// interleave do not.
func (l *layout) overlaps(element int, other *layout, otherElement int) bool {
	distance, near := l.data.Overlap(other.data)
	if !near {
		return false
	}
	for i, j := 0, 0; i < l.rows && j < other.rows; {
		mine, theirs := i*l.stride*element, distance+j*other.stride*otherElement
		switch {
		case mine+l.cols*element <= theirs:
			i++
		case theirs+other.cols*otherElement <= mine:
			j++
		default:
			return true
		}
	}
	return false
}

// operand describes the matrix to a driver, but for its region.
func (l *layout) operand() driver.Matrix {
	stride := l.stride
	if l.rows <= 1 {
		stride = l.cols // any stride describes one row, even one too large for the vendor
	}
	return driver.Matrix{Stride: max(stride, 1), Transposed: l.transposed}
}
