package kernels

import (
	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
)

// accel gen makes these instances. Constraints would give every pairing of T and A.
var (
	_, _, _, _ = combine[float16.Float16, float32], combine[bfloat16.BFloat16, float32], combine[float32, float32], combine[float64, float64]
	_, _, _, _ = combine[int8, int64], combine[uint8, int64], combine[int32, int64], combine[int64, int64]
	_, _, _, _ = fold[float16.Float16, float32], fold[bfloat16.BFloat16, float32], fold[float32, float32], fold[float64, float64]
	_, _, _, _ = fold[int8, int64], fold[uint8, int64], fold[int32, int64], fold[int64, int64]
	_, _, _, _ = scan[float16.Float16, float32], scan[bfloat16.BFloat16, float32], scan[float32, float32], scan[float64, float64]
	_, _, _, _ = scan[int8, int64], scan[uint8, int64], scan[int32, int64], scan[int64, int64]
	_, _, _, _ = choose[float16.Float16, float32], choose[bfloat16.BFloat16, float32], choose[float32, float32], choose[float64, float64]
	_, _, _, _ = choose[int8, int64], choose[uint8, int64], choose[int32, int64], choose[int64, int64]
	_, _, _, _ = sift[float16.Float16, float32], sift[bfloat16.BFloat16, float32], sift[float32, float32], sift[float64, float64]
	_, _, _, _ = sift[int8, int64], sift[uint8, int64], sift[int32, int64], sift[int64, int64]
	_, _, _, _ = pick[float16.Float16, float32], pick[bfloat16.BFloat16, float32], pick[float32, float32], pick[float64, float64]
	_, _, _, _ = pick[int8, int64], pick[uint8, int64], pick[int32, int64], pick[int64, int64]
	_, _, _, _ = apply[float16.Float16, float32], apply[bfloat16.BFloat16, float32], apply[float32, float32], apply[float64, float64]
	_, _, _, _ = softmax[float16.Float16, float32], softmax[bfloat16.BFloat16, float32], softmax[float32, float32], softmax[float64, float64]
	_, _, _, _ = norm[float16.Float16, float32], norm[bfloat16.BFloat16, float32], norm[float32, float32], norm[float64, float64]
	_, _, _, _ = differentiate[float16.Float16, float32], differentiate[bfloat16.BFloat16, float32], differentiate[float32, float32], differentiate[float64, float64]
	_, _, _, _ = descend[float16.Float16, float32], descend[bfloat16.BFloat16, float32], descend[float32, float32], descend[float64, float64]
	_, _, _, _ = sweep[float16.Float16, float32], sweep[bfloat16.BFloat16, float32], sweep[float32, float32], sweep[float64, float64]
	_, _, _, _ = draw[float16.Float16, float32], draw[bfloat16.BFloat16, float32], draw[float32, float32], draw[float64, float64]
)
