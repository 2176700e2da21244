// Package splitgemm multiplies float32 matrices on the units that a GPU has for float16.
//
// Each line along k, a row of A or a column of B, is scaled by a power of two and split into a
// whole number, its lead, and a rest of at most a half. Then
//
//	A·B = restA·B + leadA·restB + leadA·leadB
//
// Matrix units cut off what does not fit their sums, which adds up on data of one sign. So the
// leading product is taken in slices of k, with scales at which a slice's sum of whole numbers
// loses none of its terms. The other two are one product of twice the depth. They are a few
// hundred times smaller, and so is the error of rounding their factors to float16.
//
// That error follows the norms of the lines, while plain arithmetic's follows |A|·|B|, and is less
// where terms cancel. So a small product first estimates |A|·|B|, and one kernel screens out the tiles
// where splitting would be the less accurate, or that may not be finite. The others are split, and
// a second kernel judges by their sums whether they have cancelled. Each tile that fails either is
// computed in float64, or in float32 if it may overflow. The verdicts are masks that later kernels
// read, so the host never waits, and a graph decides anew at each replay.
package splitgemm

//go:generate go run github.com/accel/accel/internal/translate/gen
