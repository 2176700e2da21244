// Package blas does linear algebra on any [accel.Handle], with the semantics of reference BLAS.
package blas

import (
	"fmt"
	"math"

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
	data               engine.View // from the first element to the last
	rows, cols, stride int
	element            int // bytes
	transposed         bool
	fault              *string
}

// Mat returns the dense row-major matrix at the start of data.
func Mat[T any](rows, cols int, data accel.Buffer[T]) Matrix[T] {
	return Strided(rows, cols, cols, data)
}

// Strided returns the row-major matrix at the start of data whose rows are stride elements apart.
// It needs stride×(rows−1)+cols elements.
func Strided[T any](rows, cols, stride int, data accel.Buffer[T]) Matrix[T] {
	l := layout{data: engine.Buffer[T](data).View(), rows: rows, cols: cols, stride: stride, element: engine.SizeOf[T]()}
	switch {
	case rows < 0 || cols < 0:
		l.fail("its shape %d×%d is negative", rows, cols)
	case stride < cols:
		l.fail("its stride %d is less than its %d columns", stride, cols)
	case cols > 0 && rows > 1 && stride > (math.MaxInt-cols)/(rows-1):
		l.fail("%d rows of stride %d overflow an int", rows, stride)
	case l.span() > data.Len():
		l.fail("%d×%d with stride %d needs %d elements, and its buffer has %d", rows, cols, stride, l.span(), data.Len())
	default:
		l.data = l.data.Sub(0, l.span()*l.element)
	}
	return Matrix[T]{layout: l}
}

func (l *layout) fail(format string, args ...any) {
	if l.fault == nil {
		l.fault = new(fmt.Sprintf(format, args...))
	}
}

// span returns the elements from the first to the last.
func (l *layout) span() int {
	if l.rows == 0 || l.cols == 0 {
		return 0
	}
	return l.stride*(l.rows-1) + l.cols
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
		m.fail("View(%d, %d, %d, %d) is outside a %d×%d matrix", row, col, rows, cols, height, width)
	}
	if m.fault != nil {
		return m
	}
	if m.transposed {
		row, col, rows, cols = col, row, cols, rows
	}
	m.rows, m.cols = rows, cols
	if m.span() == 0 {
		row, col = 0, 0
	}
	m.data = m.data.Sub((row*m.stride+col)*m.element, m.span()*m.element)
	return m
}

func (l *layout) check(arg string) error {
	if err := l.data.Check(arg); err != nil || l.fault == nil {
		return err
	}
	return driver.ArgErrorf(arg, "%s", *l.fault)
}

// overlaps reports whether two matrices share a byte. Blocks of one matrix whose rows
// interleave do not.
func (l *layout) overlaps(other *layout) bool {
	distance, near := l.data.Overlap(other.data)
	if !near {
		return false
	}
	for i, j := 0, 0; i < l.rows && j < other.rows; {
		mine, theirs := i*l.stride*l.element, distance+j*other.stride*other.element
		switch {
		case mine+l.cols*l.element <= theirs:
			i++
		case theirs+other.cols*other.element <= mine:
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
