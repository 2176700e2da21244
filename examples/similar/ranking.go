package main

import (
	"cmp"
	"math"
	"slices"
)

// pair is two rows, a before b, and the cosine of the angle between them.
type pair struct {
	a, b  int
	score float64
}

// best sorts pairs and keeps the top ones. Rows are in the order of their paths, so paths break ties.
func best(pairs []pair, top int) []pair {
	slices.SortFunc(pairs, func(p, q pair) int { return cmp.Or(cmp.Compare(q.score, p.score), p.a-q.a, p.b-q.b) })
	return pairs[:min(top, len(pairs))]
}

// ranking gathers the best pairs among the rows that it is given, which must come in order.
type ranking struct {
	top   int
	below float64
	floor float64 // a later pair must beat this score, since it would lose a tie
	pairs []pair
}

// addRow takes the dot products of row a with the rows after it.
func (r *ranking) addRow(v vectors, a int, dots []int32) {
	// Nearly every pair fails this cheap test. Its slack leaves close calls to the real score.
	bar := (r.floor - 1e-9) * v.lengths[a]
	for i, length := range v.lengths[a+1:] {
		if dot := float64(dots[i]); dot >= bar*length {
			b := a + 1 + i
			// Hashing can take the dot product of unrelated files a little under zero.
			r.add(pair{a, b, max(dot, 0) / math.Sqrt(v.squares[a]*v.squares[b])})
		}
	}
}

func (r *ranking) add(p pair) {
	if p.score <= r.floor || p.score >= r.below {
		return
	}
	if r.pairs = append(r.pairs, p); len(r.pairs)/2 >= r.top {
		r.pairs = best(r.pairs, r.top)
		r.floor = r.pairs[r.top-1].score
	}
}
