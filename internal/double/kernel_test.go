//go:build linux && (amd64 || arm64)

package double_test

import (
	"slices"

	"github.com/stretchr/testify/assert"
)

func testParameters(r *rig) {
	module := r.module(`
		typedef struct { int a; double b; } pair;
		__device__ __forceinline__ double sum(pair p) { return p.a + p.b; }
		#define KERNEL(name) extern "C" __global__ void __launch_bounds__(2 * 32, 1) name
		#if SCALE == 3
		KERNEL(mix)(unsigned char c, const pair p, double *__restrict__ out, long long, float unused[]) {
			out[blockIdx.x * blockDim.x + threadIdx.x] = SCALE * c + sum(p) + threadIdx.x;
		}
		#endif
		extern "C" { __global__ void empty(void) {} }
		__global__ void mangled() {}`, "-DSCALE=3", "--std=c++17")
	mix, out := r.function(module, "mix"), upload(r, 0.0, 0, 0, 0)
	type parameters struct {
		c         uint8
		_         [7]byte
		a         int32
		b         float64
		out, _, _ uintptr
	}
	buffer := []parameters{{c: 2, a: 10, b: 0.5, out: out}}
	extra := []uintptr{1, pin(r, buffer), 2, pin(r, []uintptr{bytesIn(buffer)}), 0}
	r.ok("cuLaunchKernel", mix, 2, 1, 1, 2, 1, 1, 0, r.stream, 0, pin(r, extra))
	assert.Equal(r, []float64{16.5, 17.5, 16.5, 17.5}, download[float64](r, out, 4))

	layout := []uintptr{0, 0}
	r.ok("cuFuncGetParamInfo", mix, 1, pin(r, layout), pin(r, layout[1:]))
	assert.Equal(r, []uintptr{8, 16}, layout)
	assert.EqualValues(r, 64, r.create("cuFuncGetAttribute", 0, mix))
	assert.Zero(r, r.launch(r.function(module, "empty"), 1, 1, 0))
	assert.Equal(r, 500, r.call("cuModuleGetFunction", pin(r, layout), module, r.text("mangled")))
}

func testSharedMemory(r *rig) {
	reverse := r.function(r.module(`
		extern "C" __global__ void reverse(int *x) {
			__shared__ int fixed[1024], spare;
			extern __shared__ int dynamic[];
			x += blockIdx.x * blockDim.x;
			fixed[threadIdx.x] = x[threadIdx.x];
			__syncthreads();
			dynamic[threadIdx.x] = fixed[blockDim.x - 1 - threadIdx.x];
			__syncthreads();
			x[threadIdx.x] = dynamic[threadIdx.x];
		}`), "reverse")
	assert.EqualValues(r, 4100, r.create("cuFuncGetAttribute", 1, reverse))
	want := make([]int32, 2048)
	for i := range want {
		want[i] = int32(i)
	}
	x := upload(r, want...)
	assert.Equal(r, 1, r.launch(reverse, 2, 1024, 64<<10, x))
	r.ok("cuFuncSetAttribute", reverse, 8, 64<<10)
	assert.Zero(r, r.launch(reverse, 2, 1024, 64<<10, x))
	slices.Reverse(want[:1024])
	slices.Reverse(want[1024:])
	assert.Equal(r, want, download[int32](r, x, len(want)))
}

func testPollAndTrap(r *rig) {
	poll := r.function(r.module(`
		extern "C" __global__ void poll(volatile unsigned *flag, float *count) {
			atomicAdd(count, __uint_as_float(0x3f800000));
			while (!*flag) __nanosleep(1000);
			if (clock64()) __trap();
		}`), "poll")
	flag, count := upload[int32](r, 0), upload[float32](r, 0)
	r.ok("cuStreamSynchronize", r.stream)
	assert.Zero(r, r.launch(poll, 1, 1, 0, flag, count))
	polling := r.stream
	r.stream = r.create("cuStreamCreate", 1)
	for started := false; !started; {
		started = download[float32](r, count, 1)[0] == 1
	}
	r.ok("cuMemsetD8Async", flag, 1, 4, r.stream)
	assert.Equal(r, 719, r.call("cuStreamSynchronize", polling))
}

func testBadPrograms(r *rig) {
	result, log := r.compile("extern \"C\"\n__global__ void f() {\n missing(); }", "ProgramLog")
	assert.Equal(r, 6, result)
	assert.Regexp(r, `test\.cu:3:.*missing`, string(log))
	result, _ = r.compile("", "ProgramLog", "--nonsense")
	assert.Equal(r, 5, result)

	load := func(image []byte) int {
		return r.call("cuModuleLoadDataEx", pin(r, []uintptr{0}), pin(r, image), 0, 0, 0)
	}
	_, image := r.compile("", "PTX")
	assert.Zero(r, load(image))
	_, image = r.compile("", "CUBIN", "-arch=sm_80")
	assert.Equal(r, 209, load(image))
	image[len(image)/2]++
	assert.Equal(r, 200, load(image))
	assert.Equal(r, 218, load([]byte(".version 8.0\x00")))
}
