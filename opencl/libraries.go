package opencl

import (
	"runtime"
	"sync"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

var loader = sync.OnceValue(func() driver.Library {
	library := driver.Library{
		Name:    "OpenCL loader",
		Install: "Install the device's OpenCL driver, version 1.2 or later, and an ICD loader (on Debian, ocl-icd-libopencl1). PoCL is a driver for CPUs.",
	}
	spec := dl.Spec{Title: library.Name, Override: "ACCEL_OPENCL_LIBRARY", Missing: driver.ErrNoDevice, Symbols: symbols()}
	switch runtime.GOOS {
	case "windows":
		spec.Names = []string{"OpenCL.dll"}
	case "darwin":
		// The framework is in the system's shared cache, and not a file.
		spec.Names = []string{"/System/Library/Frameworks/OpenCL.framework/OpenCL", "libOpenCL.1.dylib", "libOpenCL.dylib"}
		spec.Folders = []string{"/opt/homebrew/opt/opencl-icd-loader/lib", "/usr/local/opt/opencl-icd-loader/lib"}
	default:
		// Boards with a Mali often have its driver and no loader.
		spec.Names = []string{"libOpenCL.so.1", "libOpenCL.so", "libmali.so.1", "libmali.so"}
		spec.Folders = []string{"$ROCM_PATH/lib", "/opt/rocm/lib", "/usr/local/cuda/lib64", "/run/opengl-driver/lib", "/usr/lib/*-linux-gnu*/mali"}
	}
	library.Path, library.Err = dl.Load(spec)
	return library
})

// Libraries implements [driver.Inspector].
func (Backend) Libraries() []driver.Library { return []driver.Library{loader()} }
