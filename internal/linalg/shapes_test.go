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
