package driver

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func scalarsAs[T any](t *testing.T, out ElementType) (values [2]T) {
	alpha, beta := (&Gemm{Out: out, Alpha: -3, Beta: 1<<24 + 1}).Scalars()
	for i, scalar := range []Scalar{alpha, beta} {
		_, err := binary.Decode(scalar.Bytes[:], binary.NativeEndian, &values[i])
		require.NoError(t, err)
	}
	return values
}

func TestScalarsHaveTheAccumulatorsType(t *testing.T) {
	for _, out := range []ElementType{Float16, BFloat16, Float32} {
		assert.Equal(t, [2]float32{-3, 1 << 24}, scalarsAs[float32](t, out))
	}
	assert.Equal(t, [2]float64{-3, 1<<24 + 1}, scalarsAs[float64](t, Float64))
	assert.Equal(t, [2]int32{-3, 1<<24 + 1}, scalarsAs[int32](t, Int32))
}
