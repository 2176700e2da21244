package owngemm_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

// runMasked has the mask and the panels start inside their allocations, and the panels hold NaN.
func runMasked(t *testing.T, h *accel.Handle, g *driver.Gemm, o *engine.Operands, sums driver.ElementType, mask []byte) error {
	const offset = 256
	flags, err := accel.Upload(h, append(make([]byte, offset), mask...))
	require.NoError(t, err)
	scratch, err := accel.Alloc[byte](h, offset+int(owngemm.MaskedScratch(g.M, g.N, g.K)))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, errors.Join(flags.Free(), scratch.Free())) })
	require.NoError(t, accel.Memset(h, scratch, 0xff))
	inside := func(b accel.Buffer[byte]) engine.View { return engine.Buffer[byte](b).Slice(offset, b.Len()) }
	return owngemm.RunMaskedSingles((*engine.Handle)(h), g, o, sums, inside(flags), inside(scratch))
}

func TestAMaskChoosesSquares(t *testing.T) {
	onEachDevice(t, func(t *testing.T, device accel.Device) {
		if !device.Supports(accel.Float64) {
			t.Skip("it needs float64")
		}
		const side = owngemm.MaskSide
		h, s := open(t, device), shape{side + 70, 2*side + 3, 261}
		some, others := []byte{0, 0, 0, 1, 0, 1}, []byte{1, 1, 1, 0, 1, 0}
		for _, x := range everyLayout(s) {
			x.check(t, h, float32Pair, func(g *driver.Gemm, o *engine.Operands) error {
				require.NoError(t, runMasked(t, h, g, o, driver.Float32, some))
				if x.gap == 0 { // C is dense, and was all NaN
					c := make([]float32, s.m*s.n)
					require.NoError(t, o.C.Read(t.Context(), engine.Bytes(c)))
					for at, value := range c {
						if row, col := at/s.n, at%s.n; math.IsNaN(float64(value)) != (some[row/side*3+col/side] == 0) {
							require.Failf(t, "the mask was not followed", "row %d, column %d is %v", row, col, value)
						}
					}
				}
				return runMasked(t, h, g, o, driver.Float64, others)
			})
		}
	})
}
