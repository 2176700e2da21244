package blaskernel

import (
	"github.com/accel/accel/kernel"
)

// batching is a [driver.Batch] without its types.
type batching struct {
	count, m, n, k int32
	a, b, c        steps
}

// A patch is the part of a product that one thread computes.
type patch struct{ rows, cols int }

// Each patch has a kernel.
var dots, few, blocks, strips = patch{1, 1}, patch{4, 2}, patch{4, 4}, patch{mostRows, mostCols}

const mostRows, mostCols, mostDepth = 8, 4, 8

// An extent is a number as a type, so that the loops that it bounds are unrolled.
type extent interface {
	[1]byte | [2]byte | [4]byte | [8]byte
}

// multiplyPatch loads Depth terms of each sum before it uses any, so that the loads overlap. A thread at an
// edge computes the last row or column again rather than test inside its loop.
func multiplyPatch[Rows, Cols, Depth extent, In, Out any, S sum](t kernel.Thread, p batching, in tiling, alpha S, a, b []In, beta S, c []Out) {
	var (
		rows  Rows
		cols  Cols
		depth Depth
	)
	number, top, left := in.numbers.first(t, t.Group().Z, 1), in.rows.first(t, t.Group().Y, len(rows)), in.cols.first(t, t.Group().X, len(cols))
	if !in.seats(t) || number >= p.count || top >= p.m || left >= p.n {
		return
	}
	var sums [mostRows][mostCols]S
	for pass := range (p.k + int32(len(depth)) - 1) / int32(len(depth)) {
		var (
			fromA [mostDepth][mostRows]In
			fromB [mostDepth][mostCols]In
		)
		for d := range len(depth) {
			if l := pass*int32(len(depth)) + int32(d); l < p.k {
				for i := range len(rows) {
					fromA[d][i] = a[p.a.at(number, min(in.rows.nth(top, i), p.m-1), l)]
				}
				for j := range len(cols) {
					fromB[d][j] = b[p.b.at(number, l, min(in.cols.nth(left, j), p.n-1))]
				}
			}
		}
		for d := range len(depth) {
			for i := range len(rows) {
				for j := range len(cols) {
					sums[i][j] += conjugate(widen[S](fromA[d][i]), p.a.conj) * conjugate(widen[S](fromB[d][j]), p.b.conj)
				}
			}
		}
	}
	each := func(f func(sum *S, element *Out)) {
		for i := range len(rows) {
			for j := range len(cols) {
				if row, col := in.rows.nth(top, i), in.cols.nth(left, j); row < p.m && col < p.n {
					f(&sums[i][j], &c[p.c.at(number, row, col)])
				}
			}
		}
	}
	for i := range len(rows) {
		for j := range len(cols) {
			sums[i][j] = times(alpha, sums[i][j])
		}
	}
	if beta != 0 {
		each(func(sum *S, element *Out) { *sum += times(beta, widen[S](*element)) })
	}
	each(func(sum *S, element *Out) { *element = narrow[Out](*sum) })
}

//accel:kernel group=256 fuse name=launchProductsOfDots
func productsOfDots[In, Out any, S sum](t kernel.Thread, p batching, in tiling, alpha S, a, b []In, beta S, c []Out) {
	multiplyPatch[[1]byte, [1]byte, [8]byte](t, p, in, alpha, a, b, beta, c)
}

//accel:kernel group=256 fuse name=launchProductsOfFew
func productsOfFew[In, Out any, S sum](t kernel.Thread, p batching, in tiling, alpha S, a, b []In, beta S, c []Out) {
	multiplyPatch[[4]byte, [2]byte, [2]byte](t, p, in, alpha, a, b, beta, c)
}

//accel:kernel group=256 fuse name=launchProductsOfBlocks
func productsOfBlocks[In, Out any, S sum](t kernel.Thread, p batching, in tiling, alpha S, a, b []In, beta S, c []Out) {
	multiplyPatch[[4]byte, [4]byte, [4]byte](t, p, in, alpha, a, b, beta, c)
}

//accel:kernel group=256 fuse name=launchProductsOfStrips
func productsOfStrips[In, Out any, S sum](t kernel.Thread, p batching, in tiling, alpha S, a, b []In, beta S, c []Out) {
	multiplyPatch[[8]byte, [4]byte, [4]byte](t, p, in, alpha, a, b, beta, c)
}
