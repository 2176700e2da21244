package kernels

import (
	"math"

	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/ops/internal/formula"
)

// A thread loads a batch of elements before it uses any, so that the loads overlap.
const (
	batchBits = 3
	batch     = 1 << batchBits
	groupBits = 8
	groupSize = 1 << groupBits
)

// grip says how a thread takes elements from a line, which is a row or a column.
type grip struct {
	depth    simt.Few // how many at a time
	stepBits uint8    // of the places from one to the next
	dense    bool     // in all the launch's arrays, a line's elements are neighbours
}

// run is the elements that a thread takes at a time.
type run struct {
	grip
	first, along int
	left         int32 // the places that follow the first
}

// nearby stands for a number of places that is left, where more would make no difference to a run.
func nearby(left int) int32 { return int32(min(left, math.MaxUint16)) }

func (r run) count() int32 { return min(r.left>>small(r.stepBits)+1, int32(r.depth)) }

// each calls f with each element of a run, and its place in the batch.
func each[T any](x []T, r run, f func(i simt.Few, element *T)) {
	simt.Each(x, r.first, formula.Choose(r.dense, 1, r.along)<<small(r.stepBits), uint32(r.left)>>small(r.stepBits)+1, r.depth, f)
}

// fetch returns the elements of a run, and zeros for the rest of the batch.
func fetch[T any](x []T, r run) (elements [batch]T) {
	each(x, r, func(i simt.Few, element *T) { elements[i%batch] = *element })
	return elements
}

func widen[A formula.Wide, T any](elements [batch]T) (values [batch]A) {
	for i := range values {
		values[i] = formula.Widen[A](elements[i])
	}
	return values
}

func load[A formula.Wide, T any](x []T, r run) [batch]A { return widen[A](fetch(x, r)) }

func put[T any](dst []T, r run, elements [batch]T) {
	each(dst, r, func(i simt.Few, element *T) { *element = elements[i%batch] })
}

func store[T any, A formula.Wide](dst []T, r run, values [batch]A) {
	var elements [batch]T
	for i := range elements {
		elements[i] = formula.Narrow[T](values[i])
	}
	put(dst, r, elements)
}

// spread returns where the nth run starts, when 2^stepBits of them at a time are interleaved.
func spread[I int | int32](n I, g grip) I { return n + n&(-1<<small(g.stepBits))*(I(g.depth)-1) }

// small tells a compiler that a count of bits needs none of the care that Go's shifts take.
// It also widens it, since arithmetic on bytes is hidden from NVIDIA's, and would not be folded.
func small(bits uint8) uint32 { return uint32(bits) & 15 }

// divide is quicker than / and %, for numbers that are not negative.
func divide(n, by int) (quotient, remainder int) {
	quotient = int(uint(n) / uint(by))
	return quotient, n - quotient*by
}
