package blaskernel

import (
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// A group of blend takes a square of tileSide, tileRows rows at a time.
const tileSide, tileRows = 32, 8

// blending is a [matrix.Blend] without its types.
type blending struct {
	rows, cols   int
	part         matrix.Part
	realDiagonal bool
	src, dst     matrix.Stepped
}

// A corner describes one tile in small numbers, which take half the registers.
type corner struct {
	rows, cols  int32
	least, most int32 // of i − j in the part
	diagonal    int32
}

func (b blending) corner(top, left int) corner {
	c := corner{int32(min(b.rows-top, tileSide)), int32(min(b.cols-left, tileSide)), -tileSide, tileSide, int32(max(min(left-top, tileSide), -tileSide))}
	switch b.part {
	case matrix.Upper:
		c.most = c.diagonal
	case matrix.Lower:
		c.least = c.diagonal
	}
	return c
}

func (c corner) has(i, j int32) bool {
	return i < c.rows && j < c.cols && c.least <= i-j && i-j <= c.most
}

// blend goes through shared memory, so that a transposed source is read along its rows too. A thread
// loads all its elements before it uses any, so that the loads overlap.
//
//accel:kernel group=32x8 fuse name=launchBlend
func blend[T any, S sum](t kernel.Thread, b blending, alpha S, src []T, beta S, dst []T) {
	tile := kernel.Shared[[tileSide][tileSide + 1]T](t)
	top, left := t.Group().Y*tileSide, t.Group().X*tileSide
	c, y, x := b.corner(top, left), int32(t.Local().Y), int32(t.Local().X)
	i, j, di, dj, step := y, x, int32(tileRows), int32(0), b.src.RowStep
	if b.src.ColStep > b.src.RowStep {
		i, j, di, dj, step = j, i, dj, di, b.src.ColStep
	}
	var values [tileSide / tileRows]T
	at := b.src.At(top+int(i), left+int(j))
	for k := range values {
		if alpha != 0 && c.has(i+int32(k)*di, j+int32(k)*dj) {
			values[k] = src[at]
		}
		at += tileRows * step
	}
	for k := range values {
		tile[(i+int32(k)*di)&(tileSide-1)][(j+int32(k)*dj)&(tileSide-1)] = values[k]
	}
	t.Barrier()
	at = b.dst.At(top+int(y), left+int(x))
	for k := range values {
		if i := y + int32(k)*tileRows; c.has(i, x) {
			value := blended(alpha, conjugate(tile[i][x], b.src.Conj), beta, &dst[at])
			if b.realDiagonal && i-x == c.diagonal {
				value = realPart(value)
			}
			dst[at] = value
		}
		at += tileRows * b.dst.RowStep
	}
}

func blended[T any, S sum](alpha S, value T, beta S, old *T) T {
	switch {
	case beta != 0:
		return narrow[T](times(alpha, widen[S](value)) + times(beta, widen[S](*old)))
	case alpha != 1:
		return narrow[T](times(alpha, widen[S](value)))
	}
	return value
}

// blendDirectly is blend for whole matrices that need no turning, or that are too narrow to fill its squares.
//
//accel:kernel group=256 fuse name=launchBlendDirectly
func blendDirectly[T any, S sum](t kernel.Thread, rows, cols int32, in tiling, alpha S, src []T, from steps, beta S, dst []T, to steps) {
	top, j := in.rows.first(t, t.Group().Y, perThread), in.cols.first(t, t.Group().X, 1)
	if !in.seats(t) || j >= cols {
		return
	}
	var values [perThread]T
	for k := range values {
		if i := in.rows.nth(top, k); alpha != 0 && i < rows {
			values[k] = src[from.at(0, i, j)]
		}
	}
	for k := range values {
		if i := in.rows.nth(top, k); i < rows {
			element := &dst[to.at(0, i, j)]
			*element = blended(alpha, conjugate(values[k], from.conj), beta, element)
		}
	}
}
