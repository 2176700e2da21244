//go:build rocm || !(cpu || cuda || opencl || sycl || cnnl || ascend)

package accel

import "github.com/accel/accel/rocm"

func init() { rocmBackend.driver = rocm.Backend{} }
