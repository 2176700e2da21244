package clsource

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
)

func TestOnlyAWholeImageOfTheSameTargetUnseals(t *testing.T) {
	image := &Image{Target: "here", Options: "-w", Kernels: map[string][]Param{"k": {{Global, "int*", 0}}}, Code: []byte("code")}
	sealed := image.Seal()
	got, err := Unseal(sealed, "here")
	require.NoError(t, err)
	assert.Equal(t, image, got)

	refused := [][]byte{append(slices.Clone(sealed), 0), (&Image{Target: "here"}).Seal(), (&Image{Target: "there", Code: []byte{1}}).Seal()}
	for i := range sealed {
		flipped := slices.Clone(sealed)
		flipped[i] ^= 0x80
		refused = append(refused, flipped, sealed[:i])
	}
	for _, damaged := range refused {
		_, err := Unseal(damaged, "here")
		require.ErrorIs(t, err, driver.ErrCompile)
	}
}
