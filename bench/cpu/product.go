package cpu

type float interface{ float32 | float64 }

// A shape is that of C = A·B, where A is m×k and B is k×n after any transposition.
type shape struct {
	m, n, k        int
	transA, transB bool
}

// storedA returns the rows and columns of A as it lies in memory.
func (s shape) storedA() (rows, cols int) { return stored(s.m, s.k, s.transA) }
func (s shape) storedB() (rows, cols int) { return stored(s.k, s.n, s.transB) }

func stored(rows, cols int, transposed bool) (int, int) {
	if transposed {
		return cols, rows
	}
	return rows, cols
}
