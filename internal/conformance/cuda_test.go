//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package conformance

import (
	"os"
	"testing"

	"github.com/accel/accel/cuda"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/internal/double"
)

func init() {
	firstLent["cuda"] = func(native driver.Native) driver.Foreign { return native.(cuda.Native).Memory[0] }
}

func TestOnTheCUDADouble(t *testing.T) {
	if child.RunWith(t, func() []string { return double.CUDAEnv(double.BuildCUDA(t, double.CUDAOptions{})) }) {
		runOnDouble(t, "cuda:1", os.Getenv("ACCEL_CUDA_LIBRARY"))
	}
}
