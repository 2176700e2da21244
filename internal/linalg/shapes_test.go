package linalg

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

func TestALibraryKeepsProductsOfFewLongSums(t *testing.T) {
	h, err := accel.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.Close()) })
	for shape, narrow := range map[[3]int]bool{
		{8, 4096, 255}: false, {5, 11_003, 100}: false,
		{5, 41_011, 40}: true, {7, 1_000_003, 100}: true, {8, 30_011, 32}: true,
	} {
		g := driver.Gemm{In: driver.Float32, Out: driver.Float32, M: shape[0], N: shape[1], K: shape[2]}
		assert.Equal(t, narrow, isNarrow((*engine.Handle)(h), &g), "m, n, k = %v", shape)
	}
}

func TestOnlyMisalignedProductsForMatrixUnitsLeaveTheLibrary(t *testing.T) {
	misaligned := func(out driver.ElementType, m, n, k int) bool {
		rows := driver.Matrix{Stride: k}
		g := driver.Gemm{In: driver.Float16, Out: out, M: m, N: n, K: k, A: rows, B: rows, C: driver.Matrix{Stride: n}}
		g.B.Transposed = true
		return isMisaligned(&driver.Info{Arch: "sm_90"}, &g, &engine.Operands{})
	}
	assert.False(t, misaligned(driver.Float16, 1024, 1024, 1024))
	assert.True(t, misaligned(driver.Float16, 1024, 1028, 1024))
	assert.False(t, misaligned(driver.Float32, 1024, 1028, 1024), "C's rows are whole multiples of 16 bytes")
	assert.True(t, misaligned(driver.Float32, 1024, 1026, 1024))
	assert.True(t, misaligned(driver.Float16, 257, 257, 30_001))
	assert.False(t, misaligned(driver.Float16, 128, 128, 100_001), "our kernel for so small a C has no matrix units")
}
