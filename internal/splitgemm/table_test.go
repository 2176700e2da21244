package splitgemm

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

func TestOnlyAnEntryInTheTableMakesADeviceSplit(t *testing.T) {
	large := driver.Gemm{In: driver.Float32, M: 4096, N: 4096, K: 4096}
	var arch string
	t.Run("without", func(t *testing.T) {
		h := newRig(t).h
		arch = h.Device().Arch
		assert.Nil(t, For((*engine.Handle)(h), &large))
	})

	proven[arch] = &Usual
	defer delete(proven, arch)
	h := (*engine.Handle)(newRig(t).h)
	assert.Same(t, &Usual, For(h, &large))
	half, packed, deep := large, large, large
	half.In, packed.PackedB, deep.K = driver.Float16, true, deepest+1
	for _, g := range []driver.Gemm{half, packed, deep} {
		assert.Nil(t, For(h, &g), "%+v", g)
	}
	assert.Nil(t, For(nil, &large))
}

func TestModelsWithLittleFloat64AreToldApart(t *testing.T) {
	for name, want := range map[string]bool{"NVIDIA H20": true, "NVIDIA H20-3e": true, "NVIDIA H800 PCIe": true, "NVIDIA H200": false, "NVIDIA GH200 480GB": false} {
		assert.Equal(t, want, cutDown.MatchString(name), name)
	}
}
