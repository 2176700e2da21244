//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/internal/engine"
)

func withoutBLAS(r *rig) {
	h := r.Open("cuda")
	r.replays(h) // first, so that the kernel is compiled inside Record
	r.Multiplies(h)
	assert.Equal(r, 1, r.Calls("nvrtcCompileProgram"))
	assert.Contains(r, r.Logged.String(), "cuBLAS not found")
}

func whenBLASRefuses(r *rig) {
	h := r.Open("cuda")
	r.FailFrom("cublasGemmEx_64", 1, 15)
	r.Multiplies(h)
	assert.Contains(r, r.Logged.String(), "CUBLAS_STATUS_NOT_SUPPORTED")
	r.replays(h)
}

func TestOurKernelStandsInForBLAS(t *testing.T)      { on(t, cuda13, withoutBLAS, noBLAS) }
func TestOurKernelTakesWhatBLASRefuses(t *testing.T) { on(t, cuda13, whenBLASRefuses) }

func TestWithNoCompiler(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.Open("cuda")
		c, a := r.Operands(h)
		missing := []string{"cuBLAS not found", "ACCEL_CUBLAS_LIBRARY", "NVRTC not found", "ACCEL_NVRTC_LIBRARY", "OpenCL compiler not found", "ACCEL_NVIDIA_OPENCL_LIBRARY"}
		r.Fails(square(h, c, a), accel.ErrUnsupported, missing...)
		r.Fails(second(h.Record(func(rec *accel.Handle) error { return square(rec, c, a) })), accel.ErrUnsupported, missing...)
		r.Fails(second(accel.Compile(h, addSource)), accel.ErrUnsupported, missing[2:4]...)
		r.Holds(c, -1, -1, -1, -1)
		for _, library := range libraries()[1:] {
			r.Fails(library.Err, accel.ErrUnsupported)
			assert.Contains(r, library.Install, "Install")
		}
	}, noBLAS, noNVRTC, noOpenCL)
}

// addsOuterProducts makes a narrow product twice, once in a graph, and returns cuBLAS's calls in the second.
func (r *rig) addsOuterProducts() int {
	const n = 1024
	h := r.Open("cuda")
	x, a := blas.Vec(r.Upload(h, slices.Repeat([]float32{2}, n)...)), r.Upload(h, make([]float32, n*n)...)
	add := func(h *accel.Handle) error { return blas.Ger(h, 1, x, x, blas.Mat(n, n, a)) }
	graph, err := h.Record(add)
	r.OK(err)
	r.OK(graph.Replay(h))
	before := r.Calls("cublasGemmEx_64")
	r.OK(add(h))
	r.Holds(a, slices.Repeat([]float32{8}, n*n)...)
	return r.Calls("cublasGemmEx_64") - before
}

func TestOurKernelTakesANarrowProduct(t *testing.T) {
	on(t, cuda13, func(r *rig) { assert.Zero(r, r.addsOuterProducts()) })
}

func TestWithNoCompilerBLASTakesANarrowProduct(t *testing.T) {
	on(t, cuda13, func(r *rig) { assert.Equal(r, 1, r.addsOuterProducts()) }, noNVRTC, noOpenCL)
}

func TestMissingOptionalSymbolsCostOnlyTheirFeature(t *testing.T) {
	on(t, quirky, func(r *rig) {
		h := r.Open("cuda")
		assert.Empty(r, h.Device().UUID)
		assert.False(r, h.Device().Supports(accel.NativeGraphs))
		r.replays(h)
		assert.Zero(r, r.Calls("cuStreamBeginCapture_v2"))
		assert.Contains(r, r.Logged.String(), "command list")
	})
}

func TestAGraphThatCannotBeMadeIsReplayedFromAList(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		r.FailFrom("cuGraphInstantiateWithFlags", 1, 2)
		r.replays(r.Open("cuda"))
		assert.Zero(r, r.Calls("cuGraphLaunch"))
	})
}

func TestArgumentsAreLaidOutWithoutParamInfo(t *testing.T) {
	on(t, cuda12, func(r *rig) {
		h := r.Open("cuda")
		program, err := accel.Compile(h, accel.Source{Text: `
extern "C" __global__ void echo(char a, double b, short c, float *out, float d) { out[0] = a, out[1] = b, out[2] = c, out[3] = d; }`})
		r.OK(err)
		kernel, err := program.Kernel("echo")
		r.OK(err)
		out := r.Upload(h, 0, 0, 0, 0)
		r.OK(kernel.Launch(h, accel.Threads(1), accel.Value[int8](1), accel.Value(2.0), accel.Value[int16](-3), out.Arg(), accel.Value[float32](4)))
		r.Holds(out, 1, 2, -3, 4)
		assert.Zero(r, r.Calls("cuFuncGetParamInfo"))
	})
}

func TestRecordingFallsBackWithNoRoomForASecondResult(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		h := r.Closing(accel.Open("cuda", accel.MemoryLimit(32))) // the operands take it all
		r.replays(h)
	}, noBLAS)
}

func TestAFailedRecordingKeepsNoScratch(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		defer debug.SetGCPercent(debug.SetGCPercent(-1))
		h := r.Open("cuda")
		_, err := h.Record(func(rec *accel.Handle) error {
			return (*engine.Handle)(rec).WithScratch(1, func(engine.View) error { return accel.ErrUnsupported })
		})
		r.Fails(err, accel.ErrUnsupported)
		assert.Zero(r, h.MemoryStats().Buffers)
	})
}

// The double has no wgmma, so this shows the launch and the tiles, and not the instruction.
func TestTheKernelForWarpgroupsGetsItsSharedMemory(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		const m, k = 264, 256
		h := r.Open("cuda")
		ones, err := accel.Upload(h, slices.Repeat([]float16.Float16{float16.Fromfloat32(1)}, m*k))
		r.OK(err)
		c := r.Upload(h, make([]float32, m*m)...)
		r.OK(blas.Gemm(h, 1, blas.Mat(m, k, ones), blas.Mat(k, m, ones), 0, blas.Mat(m, m, c)))
		r.Holds(c, slices.Repeat([]float32{k}, m*m)...)
		assert.Regexp(r, "using our own.*wgmma", r.Logged.String())
		assert.Equal(r, 1, r.Calls("cuLaunchKernel"), "nothing is packed")
	}, noBLAS)
}
