//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package accel

import "github.com/accel/accel/opencl"

func init() { openclBackend.driver = opencl.Backend{} }
