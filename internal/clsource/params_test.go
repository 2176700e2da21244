package clsource

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
)

func TestSizesOfBuiltInTypes(t *testing.T) {
	for name, want := range map[string]int{"char": 1, "unsigned short": 2, "float3": 16, "ulong16": 128, "int64": 0, "struct s": 0, "": 0} {
		assert.Equal(t, want, sizeOf(name), name)
	}
}

func TestTheLocalParameterTakesNoArgument(t *testing.T) {
	s, err := NewSignature("k", []Param{{Global, "int*", 0}, {Local, "int*", 0}, {Private, "int", 0}, {}})
	require.NoError(t, err)
	assert.Equal(t, []driver.Param{{Kind: driver.ParamBuffer}, {Kind: driver.ParamValue, Size: 4}, {}}, s.Params)
	assert.Equal(t, []int{0, 2, 3}, []int{s.Position(0), s.Position(1), s.Position(2)})
}
