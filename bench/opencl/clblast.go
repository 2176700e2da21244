// Package opencl benchmarks blas.Gemm on an OpenCL device beside CLBlast, which it calls through cgo.
//
// It runs on the device that ACCEL_DEVICE selects, and otherwise on the best OpenCL device.
package opencl

/*
#cgo LDFLAGS: -lclblast
#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>
#include <stdint.h>

static int square(int is_double, size_t n, uintptr_t queue, uintptr_t a, size_t a_at, uintptr_t b, size_t b_at, uintptr_t c, size_t c_at) {
    cl_command_queue q = (cl_command_queue)queue;
#define SQUARE(gemm) gemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, \
                          1, (cl_mem)a, a_at, n, (cl_mem)b, b_at, n, 0, (cl_mem)c, c_at, n, &q, NULL)
    return is_double ? SQUARE(CLBlastDgemm) : SQUARE(CLBlastSgemm);
}
*/
import "C"

import (
	"fmt"
	"unsafe"

	"github.com/accel/accel"
	"github.com/accel/accel/opencl"
)

type float interface{ float32 | float64 }

// clblastSquare submits count products c = a·b of n×n matrices to h's own queue.
func clblastSquare[T float](h *accel.Handle, count, n int, a, b, c accel.Buffer[T]) error {
	size := int(unsafe.Sizeof(T(0)))
	return accel.Lend(h, func(native opencl.Native) error {
		mem := func(i int) C.uintptr_t { return C.uintptr_t(native.Memory[i].Mem) }
		at := func(i int) C.size_t { return C.size_t(native.Memory[i].Offset / size) }
		for range count {
			if code := C.square(C.int(size/8), C.size_t(n), C.uintptr_t(native.Queue), mem(0), at(0), mem(1), at(1), mem(2), at(2)); code != 0 {
				return fmt.Errorf("CLBlast: status %d", code)
			}
		}
		return nil
	}, a.ReadOnly(), b.ReadOnly(), c.Arg())
}

// forgetKernels makes CLBlast release its programs, and with them the context.
func forgetKernels() { C.CLBlastClearCache() }
