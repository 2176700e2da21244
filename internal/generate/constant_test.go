package generate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Go leaves anything in padding, which would then cost a compilation at every launch.
func TestAConstantParameterLeavesOutItsPadding(t *testing.T) {
	generated, err := newWorkshop(t).generate(t, []byte(preamble+`
//accel:kernel constant=form
func k(t kernel.Thread, before bool, form [2]struct{ wide int16; narrow int8 }, after bool) {}`))
	require.NoError(t, err)
	assert.Contains(t, string(generated), "Constant: []int{2, 3, 4, 6, 7, 8},")
}
