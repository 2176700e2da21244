package conformance

import "github.com/accel/accel"

// OpenCL and SYCL devices both take this.
func init() {
	preludes[accel.OpenCLC] = `#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define int64 long
#define KERNEL __kernel void
#define GLOBAL __global
#define THREAD(axis, number) get_global_id(number)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define SHARED_PARAMETER(type, name) , __local type *name
#define SHARED_DECLARATION(type, name)
`
}
