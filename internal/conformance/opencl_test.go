//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package conformance

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/opencl"
)

func init() {
	firstLent["opencl"] = func(native driver.Native) driver.Foreign { return native.(opencl.Native).Memory[0] }
}
