package main

import (
	"slices"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
)

// blockElements bounds the part of the product that exists at one time, to 32 MiB.
var blockElements = 8 << 20

// mostAlike returns the top pairs of rows whose score is under below, best first.
func mostAlike(h *accel.Handle, v vectors, top int, below float64) ([]pair, error) {
	n := len(v.weights) / dimensions
	blockRows := min(roundUp(max(blockElements/n, 1)), n)

	weights, err := accel.Upload(h, v.weights)
	if err != nil {
		return nil, err
	}
	defer weights.Free()
	product, err := accel.Alloc[int32](h, blockRows*n)
	if err != nil {
		return nil, err
	}
	defer product.Free()

	a, dots := blas.Mat(n, dimensions, weights), make([]int32, product.Len())
	rankings := slices.Repeat([]ranking{{top: top, below: below, floor: -1}}, workers)
	for first := 0; first < n; first += blockRows {
		// A·Aᵀ is symmetric, so a block needs only the columns from its own first row on.
		rows, cols := min(blockRows, n-first), n-first
		left, right := a.View(first, 0, rows, dimensions), a.View(first, 0, cols, dimensions)
		if err := blas.Gemm(h, 1, left, right.T(), 0, blas.Mat(rows, cols, product)); err != nil {
			return nil, err
		}
		if err := product.Slice(0, rows*cols).CopyTo(dots[:rows*cols]); err != nil {
			return nil, err
		}
		inParallel(min(rows, len(v.lengths)-first), func(worker, row int) {
			rankings[worker].addRow(v, first+row, dots[row*cols+row+1:])
		})
	}

	var pairs []pair
	for _, r := range rankings {
		pairs = append(pairs, r.pairs...)
	}
	return best(pairs, top), nil
}
