package blas

import (
	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
)

// Real is the element types of real matrices.
type Real interface {
	float64 | float32 | float16.Float16 | bfloat16.BFloat16 | int8 | int32
}
