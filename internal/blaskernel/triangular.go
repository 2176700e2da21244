package blaskernel

import (
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// A thread of passDown loads so many entries of A at a time.
const entriesAhead = 8

//accel:kernel group=4x64 fuse name=launchSolve
func solve[T number](t kernel.Thread, unit bool, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	passDown(t, kernel.Shared[[matrix.MaxColumn]T](t), unit, a, inA, b, inB)
}

// solveColumn is solve for one column, which takes fewer launches as larger triangles.
//
//accel:kernel group=1x256 fuse name=launchSolveColumn
func solveColumn[T number](t kernel.Thread, unit bool, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	passDown(t, kernel.Shared[[matrix.MaxColumn]T](t), unit, a, inA, b, inB)
}

// passDown has a thread for each element of B, and passes the solution down a row at a time. It loads
// entries of A some steps before they are needed, since a step would otherwise wait for memory.
func passDown[T number](t kernel.Thread, known *[matrix.MaxColumn]T, unit bool, a []T, inA matrix.Stepped, b []T, inB matrix.Stepped) {
	i, at := int32(t.Y()), inB.At(t.Y(), t.X())
	entriesFrom := func(first int) (entries [entriesAhead]T) {
		for d := range entries {
			if k := first + d; k < t.Y() {
				entries[d] = conjugate(a[inA.At(t.Y(), k)], inA.Conj)
			}
		}
		return entries
	}
	var diagonal T
	if !unit {
		diagonal = conjugate(a[inA.At(t.Y(), t.Y())], inA.Conj)
	}
	x, next := b[at], entriesFrom(0)
	step := func(k int32, entry T) {
		solved := &known[(k*int32(t.GroupSize().X)+int32(t.Local().X))&(matrix.MaxColumn-1)]
		if k == i {
			if !unit {
				x = divide(x, diagonal)
			}
			*solved = x
		}
		t.Barrier()
		if k < i {
			x -= entry * *solved
		}
	}
	for first := 0; first < t.GridSize().Y; first += entriesAhead {
		entries, k := next, int32(first)
		next = entriesFrom(first + entriesAhead)
		// A loop with a barrier costs a vote each time round.
		twice := func(d int32) {
			step(k+d, entries[d])
			step(k+d+1, entries[d+1])
		}
		twice(0)
		twice(2)
		twice(4)
		twice(6)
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
