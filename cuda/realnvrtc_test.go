//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
)

func product[In, Out blas.Real](h *accel.Handle) error {
	a, err := accel.Alloc[In](h, 1)
	if err != nil {
		return err
	}
	c, err := accel.Alloc[Out](h, 1)
	if err != nil {
		return err
	}
	return blas.Gemm(h, 1, blas.Mat(1, 1, a), blas.Mat(1, 1, a), 0, blas.Mat(1, 1, c))
}

func TestTheRealNVRTCCompiles(t *testing.T) {
	withEachToolkit(t, func(r *rig) {
		h := r.open("cuda")
		// If NVRTC can start the driver, it goes on to use a private interface that the double lacks.
		r.FailFrom("cuInit", 1, 100)
		e := r.failure(second(accel.Compile(h, accel.Source{Name: "broken.cu", Text: "\n__global__ void f() { nonsense(); }"})), accel.ErrCompile)
		assert.Regexp(r, `broken\.cu\(2\).*nonsense`, e.Log)

		// The double cannot run real code, so an image has passed once it reaches the driver.
		r.FailFrom("cuModuleLoadDataEx", 1, 999)
		for name, compile := range map[string]func(*accel.Handle) error{
			"a kernel":            func(h *accel.Handle) error { return second(accel.Compile(h, addSource)) },
			"float64":             product[float64, float64],
			"float32":             product[float32, float32],
			"float16":             product[float16.Float16, float16.Float16],
			"bfloat16":            product[bfloat16.BFloat16, bfloat16.BFloat16],
			"float16 to float32":  product[float16.Float16, float32],
			"bfloat16 to float32": product[bfloat16.BFloat16, float32],
			"int8 to int32":       product[int8, int32],
		} {
			require.ErrorContains(r, compile(h), "cuModuleLoadDataEx returned 999", name)
		}
	}, "", "ACCEL_NVRTC_LIBRARY")
}
