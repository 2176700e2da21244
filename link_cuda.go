//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package accel

import "github.com/accel/accel/cuda"

func init() { cudaBackend.driver = cuda.Backend{} }
