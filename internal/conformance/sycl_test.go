//go:build sycl || !(cpu || cuda || opencl || rocm || cnnl || ascend)

package conformance

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/sycl"
)

func init() {
	firstLent["sycl"] = func(native driver.Native) driver.Foreign { return native.(sycl.Native).Memory[0] }
}
