package opencl

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel/internal/clsource"
)

func TestKernelsInPTX(t *testing.T) {
	assert.Equal(t, map[string][]clsource.Param{
		"nothing": nil,
		"shared":  {{Space: clsource.Global}, {Space: clsource.Local}, {Space: clsource.Private}},
	}, kernelsInPTX([]byte(`
.func (.param .b32 result) helper(.param .b32 helper_param_0) { ret; }
.entry nothing()
{ ret; }
.entry shared(
	.param .u64 .ptr .global .align 4 shared_param_0,
	.param .u64 .ptr .shared .align 4 shared_param_1,
	.param .align 8 .b8 shared_param_2[40]
)
{ ret; }`)))
}
