package cpugemm

import (
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/element"
)

// portableForPacked lets every level read what any has packed, which is laid out for Tuned.
var portableForPacked = portableSet(supported[0].panelBytes)

// A layout is that of a whole B, packed ahead of time: each slice of k in turn, as the panels
// that a thread would have packed. Elements keep their type, since a product with few rows is
// bound by the bytes that it reads.
type layout struct {
	size         int // of an element, in bytes
	depth, cols  int // of a panel
	step         int // bytes from one panel to the next
	across, down int // panels in a slice, and slices
}

func layoutOf(set *kernelSet, in driver.ElementType, k, n int) layout {
	l := layout{size: in.Size(), depth: min(evenDepth(k, maxDepth), k), cols: set.panelBytes / sumSize(in)}
	l.step, l.across, l.down = panelStep(l.depth, l.cols*l.size), ceilDiv(n, l.cols), ceilDiv(k, l.depth)
	return l
}

// length counts elements, padding included.
func (l *layout) length() int { return l.down * l.across * (l.step / l.size) }

// from returns the panels of b that start at a row, and at a column that begins a panel.
func (l *layout) from(b operand, row, col int) panels {
	b.stride = l.cols * l.size
	b.first = unsafe.Add(b.first, (row/l.depth*l.across+col/l.cols)*l.step+row%l.depth*b.stride)
	return panels{b, l.cols, l.step}
}

// flat checks that data holds length elements.
func flat[T Element](data []T, length int) operand {
	whole := Matrix[T]{Data: data}
	return whole.operand(1, length)
}

// PackedLength returns the elements that Pack needs for a k×n B. It returns zero for a B so thin
// that it would be mostly padding, and gain nothing.
func PackedLength(in driver.ElementType, k, n int) int {
	const leastDepth = 4
	if k < leastDepth || n*sumSize(in) < supported[0].panelBytes {
		return 0
	}
	l := layoutOf(supported[0], in, k, n)
	return l.length()
}

// Pack stores a k×n B in dst for products with PackedB, at any level of this process.
func Pack[T Element](dst []T, b Matrix[T], k, n int) { packFor(supported[0], dst, b, k, n) }

func packFor[T Element](set *kernelSet, dst []T, b Matrix[T], k, n int) {
	const colsAtOnce = 512 // so that the panels being filled stay in the caches
	l := layoutOf(set, element.TypeOf[T](), k, n)
	to, from, mover := flat(dst, l.length()), b.operand(k, n), set.mover(l.size)
	if n%l.cols != 0 {
		clear(dst) // the last panel is widened whole
	}
	var args packing
	for row := 0; row < k; row += l.depth {
		for col := 0; col < n; col += colsAtOnce {
			mover.pack(&args, l.from(to, row, col), from.from(row, col), min(l.depth, k-row), min(colsAtOnce, n-col))
		}
	}
}

// unpack undoes Pack, for the reference.
func unpack[T Element](packed []T, k, n int) Matrix[T] {
	plain := Matrix[T]{Data: make([]T, k*n), Stride: n}
	if len(plain.Data) == 0 {
		return plain
	}
	l := layoutOf(supported[0], element.TypeOf[T](), k, n)
	whole := flat(packed, l.length())
	for row := range k {
		for col := 0; col < n; col += l.cols {
			copy(plain.Data[row*n:][col:n], unsafe.Slice((*T)(l.from(whole, row, col).first), l.cols))
		}
	}
	return plain
}
