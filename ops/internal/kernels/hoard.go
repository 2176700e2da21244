package kernels

import (
	"github.com/accel/accel/internal/simt"
	"github.com/accel/accel/ops/internal/formula"
)

// hoard holds a team's run, which is as deep as the shape makes it. Where the depth is compiled in,
// only so many registers are taken.
type hoard[V any] [simt.Most]V

// take fetches a run, pads it and widens it. The padding stops at the limits of an integer.
func take[A formula.Wide, T any](v *hoard[A], x []T, r run, padding float32) {
	var elements hoard[T]
	for i := range r.depth {
		elements[i] = formula.Narrow[T](padding)
	}
	each(x, r, func(i simt.Few, element *T) { elements[i] = *element })
	for i := range r.depth {
		v[i] = formula.Widen[A](elements[i])
	}
}

func give[T any, A formula.Wide](dst []T, r run, v *hoard[A]) {
	var elements hoard[T]
	for i := range r.depth {
		elements[i] = formula.Narrow[T](v[i])
	}
	each(dst, r, func(i simt.Few, element *T) { *element = elements[i] })
}

// sum returns the sum of a term for each place in a run.
func sum[A formula.Wide](r run, term func(i simt.Few) A) (total A) {
	for i := range r.depth {
		total += term(i)
	}
	return total
}

// greatest is NaN if any element is.
func greatest[A formula.Wide](v *hoard[A], r run, least A) A {
	for i := range r.depth {
		least = max(least, v[i])
	}
	return least
}
