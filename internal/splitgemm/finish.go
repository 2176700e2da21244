package splitgemm

import "github.com/accel/accel/kernel"

// finish alone writes c. It has a thread for each run of rows of a column.
//
//accel:kernel group=32x8 fuse name=launchFinish
func finish(t kernel.Thread, r results, ofA, ofB []scale, sums []float32, huge, rejected []bool, alpha, beta float32, c []float32, strideOfC int) {
	top, col := t.Y()*run, t.X()
	tile := top/tileSide*r.tilesAcross + col/tileSide
	isHuge, isRejected := huge[tile], rejected[tile]
	var values [run]float32
	for i := range run {
		row := min(top+i, r.rows-1)
		sum, exponent := sums[row*r.runs*run+col], ofA[row].exponent+ofB[col].exponent
		if isHuge || isRejected { // and so not scaled
			exponent = 0
		}
		values[i] = alpha * float32(float64(sum)*powerOfTwo(exponent))
	}
	if beta != 0 {
		for i := range run {
			values[i] += beta * c[min(top+i, r.rows-1)*strideOfC+col]
		}
	}
	for i := range run {
		if top+i < r.rows {
			c[min(top+i, r.rows-1)*strideOfC+col] = values[i]
		}
	}
}
