// Package simt holds what the library's own Go kernels may call besides package kernel. These
// bodies serve the CPU, and package translate has its own for devices.
package simt

import "github.com/accel/accel/kernel"

// On NVIDIA's GPUs so many threads of neighbouring ranks make a warp, and can pass values in registers.
const (
	WarpBits = 5
	Warp     = 1 << WarpBits
)

// HasWarps reports whether the device is one of those.
func HasWarps() bool { return false }

// From returns the value that the warp's thread of a rank has passed. Nothing checks that the device
// has warps, or that all the threads of this one make the call, and both must be so.
func From[V any](value V, _ int32) V { return value }

// Meet is a barrier, which a device with warps passes over unless it is needed there too. The whole
// group must call it, and agree on that.
func Meet(t kernel.Thread, _ bool) { t.Barrier() }

// SpecialThreads is the size of launch that repays a compilation for the value of its constant parameter.
const SpecialThreads = 1 << 16

// Special reports false only in code that is compiled to serve every value of that parameter.
func Special() bool { return true }

// Few is a count of up to Most. A range over it is unrolled, where the compiler can work it out.
type Few uint32

// Most is the greatest Few.
const Most = 32

// Each calls f with count elements of x that are a step apart, or with the first few if that is fewer.
// A device checks them all at once, which leaves it two or three instructions for each.
func Each[T any](x []T, first, step int, count uint32, few Few, f func(i Few, element *T)) {
	for i := range min(Few(count), few) {
		f(i, &x[first+int(i)*step])
	}
}
