package conformance

import (
	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
)

func from[T blas.Real](v float64) (out T) {
	switch p := any(&out).(type) {
	case *float64:
		*p = v
	case *float32:
		*p = float32(v)
	case *float16.Float16:
		*p = float16.Fromfloat32(float32(v))
	case *bfloat16.BFloat16:
		*p = bfloat16.Fromfloat32(float32(v))
	case *int8:
		*p = int8(v)
	case *int32:
		*p = int32(v)
	}
	return out
}

func value[T blas.Real](v T) float64 {
	switch v := any(v).(type) {
	case float32:
		return float64(v)
	case interface{ Float32() float32 }:
		return float64(v.Float32())
	case int8:
		return float64(v)
	case int32:
		return float64(v)
	}
	return any(v).(float64)
}

func each[T blas.Real](values ...float64) []T {
	out := make([]T, len(values))
	for i, v := range values {
		out[i] = from[T](v)
	}
	return out
}

// epsilon returns the gap from 1 to the next T, and the same for the type that sums are kept in.
// Both are zero for integers.
func epsilon[T blas.Real]() (stored, summed float64) {
	switch any(*new(T)).(type) {
	case float64:
		return 0x1p-52, 0x1p-52
	case float32:
		return 0x1p-23, 0x1p-23
	case float16.Float16:
		return 0x1p-10, 0x1p-23
	case bfloat16.BFloat16:
		return 0x1p-7, 0x1p-23
	}
	return 0, 0
}

func isInteger[T blas.Real]() bool {
	stored, _ := epsilon[T]()
	return stored == 0
}
