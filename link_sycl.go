//go:build sycl || !(cpu || cuda || opencl || rocm || cnnl || ascend)

package accel

import "github.com/accel/accel/sycl"

func init() { syclBackend.driver = sycl.Backend{} }
