package blaskernel

import (
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// sideBySide is the columns of B that a group of solve takes.
const sideBySide = 4

// solve has a thread for each element of B, and passes the solution down a row at a time. It loads
// each entry of A a step before it is needed, since a step would otherwise wait for memory.
//
//accel:kernel group=4x64 fuse name=launchSolve
func solve[T number](t kernel.Thread, unit bool, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	known := kernel.Shared[[matrix.MaxTriangle][sideBySide]T](t)
	i, column, at := t.Local().Y, t.Local().X, inB.At(t.Y(), t.X())
	entryAt := func(k int) (entry T) {
		if k < i || k == i && !unit {
			entry = conjugate(a[inA.At(i, k)], inA.Conj)
		}
		return entry
	}
	x, next := b[at], entryAt(0)
	for k := range t.GridSize().Y {
		entry := next
		if next = entryAt(k + 1); k == i {
			if !unit {
				x = divide(x, entry)
			}
			known[k][column] = x
		}
		t.Barrier()
		if k < i {
			x -= entry * known[k][column]
		}
	}
	b[at] = x
}

// A group of multiply takes so many columns of B, and each thread so many of their rows.
const abreast, rowsEach = 16, matrix.MaxTriangle / 16

// multiply needs only one barrier, after which B's old values are all in shared memory. Each row of
// groups has a triangle of its own, further down the diagonal.
//
//accel:kernel group=16x16 fuse name=launchMultiply
func multiply[T number](t kernel.Thread, unit bool, n, cols int, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	old := kernel.Shared[[matrix.MaxTriangle][abreast]T](t)
	column, top := t.Local().X, t.Local().Y*rowsEach
	first := t.Group().Y * matrix.MaxTriangle
	var own, sums [rowsEach]T
	for r := range own {
		if top+r < n && t.X() < cols {
			own[r] = b[inB.At(first+top+r, t.X())]
		}
	}
	for r := range own {
		old[top+r][column] = own[r]
	}
	t.Barrier()
	if top >= n || t.X() >= cols {
		return
	}
	entry := func(r, k int) T { return conjugate(a[inA.At(first+min(top+r, n-1), first+k)], inA.Conj) }
	for k := range top {
		for r := range sums {
			sums[r] += entry(r, k) * old[k][column]
		}
	}
	for r := range sums {
		if top+r >= n {
			break
		}
		for k := range rowsEach {
			if k < r || k == r && !unit {
				sums[r] += entry(r, top+k) * own[k]
			} else if k == r {
				sums[r] += own[k]
			}
		}
		b[inB.At(first+top+r, t.X())] = sums[r]
	}
}

// substitute is solve and multiply for a processor, which does better with a thread for each column, and no
// barriers.
//
//accel:kernel group=64 fuse name=launchSubstitute
func substitute[T number](t kernel.Thread, solves, unit bool, n int, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	for step := range n {
		i := n - 1 - step // a product goes upwards, and so uses rows that are still as they were
		if solves {
			i = step
		}
		var others T
		for k := range i {
			others += conjugate(a[inA.At(i, k)], inA.Conj) * b[inB.At(k, t.X())]
		}
		switch x := &b[inB.At(i, t.X())]; {
		case solves && unit:
			*x -= others
		case solves:
			*x = divide(*x-others, conjugate(a[inA.At(i, i)], inA.Conj))
		case unit:
			*x += others
		default:
			*x = *x*conjugate(a[inA.At(i, i)], inA.Conj) + others
		}
	}
}
