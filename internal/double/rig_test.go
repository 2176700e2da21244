//go:build linux && (amd64 || arm64)

package double_test

import (
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/internal/dl"
	"github.com/accel/accel/internal/double"
)

// rig calls a double directly, so that these tests share no mistake with the binding.
type rig struct {
	*testing.T
	*double.Controls
	libraries []uintptr
	stream    uintptr
}

func load(t *testing.T, options double.CUDAOptions) *rig {
	dir := double.BuildCUDA(t, options)
	controls, err := double.OpenControls(dir)
	require.NoError(t, err)
	r := &rig{T: t, Controls: controls}
	paths, err := filepath.Glob(filepath.Join(dir, "*.so.*"))
	require.NoError(t, err)
	for _, path := range paths {
		library, err := purego.Dlopen(path, purego.RTLD_NOW)
		require.NoError(t, err)
		r.libraries = append(r.libraries, library)
	}
	return r
}

// run gives f a thread, a fresh context of device 0 and a stream.
func (r rig) run(name string, f func(*rig)) {
	r.Run(name, func(t *testing.T) {
		r.T = t
		runtime.LockOSThread()
		r.ok("cuInit", 0)
		r.ok("cuCtxSetCurrent", r.create("cuDevicePrimaryCtxRetain", 0))
		defer r.ok("cuDevicePrimaryCtxRelease_v2", 0)
		r.stream = r.create("cuStreamCreate", 1)
		r.Violations()
		f(&r)
	})
}

func (r *rig) address(name string) uintptr {
	for _, library := range r.libraries {
		if address, err := purego.Dlsym(library, name); err == nil {
			return address
		}
	}
	return 0
}

//go:uintptrescapes
func (r *rig) call(name string, args ...uintptr) int {
	address := r.address(name)
	require.NotZero(r, address, name)
	result, _, _ := purego.SyscallN(address, args...)
	return int(int32(result))
}

//go:uintptrescapes
func (r *rig) ok(name string, args ...uintptr) {
	r.Helper()
	if result := r.call(name, args...); result != 0 {
		r.Fatalf("%s returned %d: %q", name, result, r.Violations())
	}
}

// create returns what a function stores through its first parameter.
//
//go:uintptrescapes
func (r *rig) create(name string, args ...uintptr) uintptr {
	r.Helper()
	created := make([]uintptr, 1)
	r.ok(name, append([]uintptr{pin(r, created)}, args...)...)
	return created[0]
}

// pin returns the address of values, which stay there for the rest of the test.
func pin[T any](r *rig, values []T) uintptr {
	r.Cleanup(func() { runtime.KeepAlive(values) })
	return uintptr(unsafe.Pointer(&values[0]))
}

func (r *rig) text(s string) uintptr { return pin(r, append([]byte(s), 0)) }

func bytesIn[T any](values []T) uintptr { return uintptr(len(values)) * unsafe.Sizeof(values[0]) }

func upload[T any](r *rig, values ...T) uintptr {
	memory := r.create("cuMemAlloc_v2", bytesIn(values))
	r.ok("cuMemcpyAsync", memory, pin(r, values), bytesIn(values), r.stream)
	return memory
}

func download[T any](r *rig, memory uintptr, n int) []T {
	values := make([]T, n)
	r.ok("cuMemcpyAsync", pin(r, values), memory, bytesIn(values), r.stream)
	return values
}

// compile returns NVRTC's result and one of its outputs: CUBIN, PTX or ProgramLog.
func (r *rig) compile(source, output string, options ...string) (int, []byte) {
	pointers := []uintptr{r.text("--gpu-architecture=sm_90")}
	for _, option := range options {
		pointers = append(pointers, r.text(option))
	}
	program := r.create("nvrtcCreateProgram", r.text(source), r.text("test.cu"), 0, 0, 0)
	defer r.ok("nvrtcDestroyProgram", pin(r, []uintptr{program}))
	result := r.call("nvrtcCompileProgram", program, uintptr(len(pointers)), pin(r, pointers))
	size := []int{0}
	r.ok("nvrtcGet"+output+"Size", program, pin(r, size))
	bytes := make([]byte, size[0]+1)
	r.ok("nvrtcGet"+output, program, pin(r, bytes))
	return result, bytes[:size[0]]
}

func (r *rig) module(source string, options ...string) uintptr {
	result, image := r.compile(source, "CUBIN", options...)
	if result != 0 {
		_, log := r.compile(source, "ProgramLog", options...)
		r.Fatal(dl.GoString(log))
	}
	return r.create("cuModuleLoadDataEx", pin(r, image), 0, 0, 0)
}

func (r *rig) function(module uintptr, name string) uintptr {
	return r.create("cuModuleGetFunction", module, r.text(name))
}

// launch takes arguments of up to 8 bytes.
func (r *rig) launch(function, blocks, threads, shared uintptr, args ...uintptr) int {
	pointers := make([]uintptr, len(args)+1)
	for i := range args {
		pointers[i] = pin(r, args[i:])
	}
	return r.call("cuLaunchKernel", function, blocks, 1, 1, threads, 1, 1, shared, r.stream, pin(r, pointers), 0)
}
