package main

import "math"

// dimensions is the length of a row. Hashing words into it moves a score by about 1/√dimensions
// for unrelated files, and by much less for alike ones.
const dimensions = 2048

// vectors is the matrix A.
type vectors struct {
	weights []int8    // a row for each document, and then rows of zeros up to roundUp
	squares []float64 // each document's dot product with itself, which is a whole number
	lengths []float64 // the roots of squares
}

// roundUp gives a count of rows that a GPU's matrix units take at full speed.
func roundUp(rows int) int { return (rows + 15) / 16 * 16 }

// vectorize weighs each word by how often a document has it and how few documents do (TF-IDF).
func vectorize(docs []document) vectors {
	holders := make([]int32, vocabulary)
	for _, doc := range docs {
		for _, t := range doc.terms {
			holders[t.word]++
		}
	}
	rarity := make([]float64, len(docs)+1)
	for count := 1; count <= len(docs); count++ {
		rarity[count] = 1 + math.Log(float64(len(docs))/float64(count))
	}

	v := vectors{
		weights: make([]int8, roundUp(len(docs))*dimensions),
		squares: make([]float64, len(docs)),
		lengths: make([]float64, len(docs)),
	}
	inParallel(len(docs), func(_, i int) {
		var row [dimensions]float64
		for _, t := range docs[i].terms {
			spread(&row, t.word, (1+math.Log(float64(t.count)))*rarity[holders[t.word]])
		}
		// A row whose words cancel out has length 1, so that it scores 0 and not NaN.
		v.squares[i] = max(quantize(v.weights[i*dimensions:], &row), 1)
		v.lengths[i] = math.Sqrt(v.squares[i])
	})
	return v
}

// spread adds a word to one place in each half of the row, so that two words seldom share both,
// and with a sign of its own, so that collisions cancel on average.
func spread(row *[dimensions]float64, word uint32, weight float64) {
	const half = dimensions / 2
	for start := uint32(0); start < dimensions; start += half {
		row[start+word%half] += weight * float64(1-2*int(word/half%2))
		word = word * 0x9e3779b1 >> 16
	}
}

// quantize scales row to fill an int8, and returns the sum of the squares of what it wrote.
func quantize(dst []int8, row *[dimensions]float64) float64 {
	peak := 1.0
	for _, x := range row {
		if math.Abs(x) > peak {
			peak = math.Abs(x)
		}
	}
	squares, scale := 0, math.MaxInt8/peak
	for i, x := range row {
		dst[i] = int8(math.RoundToEven(x * scale))
		squares += int(dst[i]) * int(dst[i])
	}
	return float64(squares)
}
