package blaskernel

import (
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// A group of halfTimesVector takes a square of halfSide, and each thread one of halfEach, halfApart apart.
const (
	halfSide, halfEach = 64, 4
	halfApart          = halfSide / halfEach
)

// halving is a [matrix.HalfProduct] without its types.
type halving struct {
	n, stride, inc   int32
	part             matrix.Part
	direct, mirrored matrix.Use
	diagonal         matrix.Diagonal
	conjX            bool
}

// present has a bit for each of a thread's entries, from (i, j) on, that is in the triangle and off its diagonal.
func (p halving) present(i, j int32) (bits uint32) {
	for r := range int32(halfEach) {
		for c := range int32(halfEach) {
			if i, j := i+r*halfApart, j+c*halfApart; max(i, j) < p.n && i != j && (i < j) == (p.part == matrix.Upper) {
				bits |= 1 << uint32(r*halfEach+c)
			}
		}
	}
	return bits
}

// halfTimesVector reads a triangle once for both of its uses. The square at (i, j) gives part j of the
// sums of its rows, and part i of those of its columns. It skips the entries that are not there, since
// a zero in their place would make NaN of an infinity.
//
//accel:kernel group=16x16 fuse name=launchHalfTimesVector
func halfTimesVector[T number](t kernel.Thread, p halving, a, x, parts []T) {
	shares := kernel.Shared[[halfSide][halfApart + 1]T](t)
	down, across, y, z := int32(t.Group().Y), int32(t.Group().X), int32(t.Local().Y), int32(t.Local().X)
	if down != across && (down < across) != (p.part == matrix.Upper) {
		return
	}
	top, left, present := down*halfSide, across*halfSide, ^uint32(0)
	if down == across || max(top, left)+halfSide > p.n {
		present = p.present(top+y, left+z)
	}
	row := func(r int) int32 { return min(top+y+int32(r)*halfApart, p.n-1) }
	col := func(c int) int32 { return min(left+z+int32(c)*halfApart, p.n-1) }
	has := func(r, c int) bool { return present>>uint(r*halfEach+c)&1 != 0 }
	element := func(i int32) T { return conjugate(x[i*p.inc], p.conjX) }
	// It is cheaper to conjugate the factors and the sums than the entries.
	conjDirect, conjMirrored := p.direct == matrix.Conjugated, p.mirrored == matrix.Conjugated
	var (
		entries                                  [halfEach][halfEach]T
		rowFactors, colFactors, rowSums, colSums [halfEach]T
	)
	for r := range halfEach {
		for c := range halfEach {
			if at := row(r)*p.stride + col(c); has(r, c) {
				entries[r][c] = a[at]
			}
		}
		rowFactors[r], colFactors[r] = conjugate(element(col(r)), conjDirect), conjugate(element(row(r)), conjMirrored)
	}
	for r := range halfEach {
		for c := range halfEach {
			if has(r, c) {
				rowSums[r] += entries[r][c] * rowFactors[c]
				colSums[c] += entries[r][c] * colFactors[r]
			}
		}
	}

	line := int32(t.Rank())
	gather := func(use matrix.Use, sums *[halfEach]T, first, share int32) (total T) {
		for k := range int32(halfEach) {
			shares[first+k*halfApart][share] = sums[k]
		}
		t.Barrier()
		if line < halfSide && use != matrix.Unused {
			for k := range halfApart {
				total += shares[line][k]
			}
		}
		return conjugate(total, use == matrix.Conjugated)
	}
	ofRow := gather(p.direct, &rowSums, y, z)
	t.Barrier()
	ofCol := gather(p.mirrored, &colSums, z, y)
	if i := top + line; line < halfSide && i < p.n {
		if down == across {
			ofRow += ofCol + onDiagonal(p.diagonal, &a[i*p.stride+i], conjDirect || conjMirrored, element(i))
		}
		parts[across*p.n+i] = ofRow
	}
	if j := left + line; line < halfSide && j < p.n && down != across {
		parts[down*p.n+j] = ofCol
	}
}

func onDiagonal[T number](d matrix.Diagonal, entry *T, conj bool, x T) T {
	switch d {
	case matrix.Ones:
		return x
	case matrix.RealParts:
		return realPart(*entry) * x
	}
	return conjugate(*entry, conj) * x
}
