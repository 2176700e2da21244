//go:build linux && (amd64 || arm64)

package double_test

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/internal/dl"
	"github.com/accel/accel/internal/double"
)

func TestCUDA(t *testing.T) {
	r := load(t, double.CUDAOptions{})
	r.run("contexts are checked", testContexts)
	r.run("failures are injected", testInjection)
	r.run("memory is large, dirty and counted", testMemory)
	r.run("a premature free is sticky", testPrematureFree)
	r.run("a copy out of bounds is sticky", testOutOfBounds)
	r.run("streams wait for events without threads", testManyStreams)
	r.run("a lost device ends waits", testLose)
	r.run("graphs replay", testGraphs)
	r.run("kernels take parameters", testParameters)
	r.run("kernels share memory", testSharedMemory)
	r.run("kernels poll and trap", testPollAndTrap)
	r.run("bad source and images are refused", testBadPrograms)
	r.run("GEMM", testGemm)
}

func TestCUDAVariants(t *testing.T) {
	assert.Equal(t, 34, load(t, double.CUDAOptions{Stub: true}).call("cuInit", 0))
	assert.Equal(t, 100, load(t, double.CUDAOptions{NoDevices: true}).call("cuInit", 0))

	old := load(t, double.CUDAOptions{DriverVersion: 12020, Memory: 1 << 20, Omit: []string{"cuGraphLaunch"}})
	old.run("old and small", func(r *rig) {
		assert.Zero(r, r.address("cuGraphLaunch"))
		assert.Zero(r, r.address("cuFuncGetParamInfo"))
		assert.EqualValues(r, 1<<20, r.create("cuDeviceTotalMem_v2", 0))
		_, ptx := r.compile("", "PTX")
		assert.Equal(r, 222, r.call("cuModuleLoadDataEx", pin(r, []uintptr{0}), pin(r, ptx), 0, 0, 0))
		r.module("")
	})
}

func TestCUDAReplacesSignals(t *testing.T) {
	r := load(t, double.CUDAOptions{ReplaceSignals: true})
	handler := func() uintptr {
		action := make([]uintptr, 32) // room for a struct sigaction, which starts with the handler
		r.ok("sigaction", uintptr(syscall.SIGINT), 0, pin(r, action))
		return action[0]
	}
	defer dl.KeepSignals()()
	before := handler()
	r.ok("cuInit", 0)
	assert.NotEqual(t, before, handler())
}

func testContexts(r *rig) {
	memory := upload(r, 1)
	r.ok("cuCtxSetCurrent", 0)
	assert.Equal(r, 201, r.call("cuStreamSynchronize", r.stream))
	r.ok("cuCtxSetCurrent", r.create("cuDevicePrimaryCtxRetain", 1))
	assert.Equal(r, 400, r.call("cuStreamSynchronize", r.stream))
	assert.Equal(r, 1, r.call("cuMemsetD8Async", memory, 0, 1, 0))
	r.ok("cuDevicePrimaryCtxRelease_v2", 1)
	assert.Equal(r, 709, r.call("cuStreamSynchronize", 0))
	assert.Len(r, r.Violations(), 4)
}

func testInjection(r *rig) {
	results := func() (codes []int) {
		for range 3 {
			codes = append(codes, r.call("cuStreamSynchronize", r.stream))
		}
		return codes
	}
	before := r.Calls("cuStreamSynchronize")
	r.FailOnce("cuStreamSynchronize", 2, 999)
	assert.Equal(r, []int{0, 999, 0}, results())
	r.FailFrom("cuStreamSynchronize", 2, -5)
	assert.Equal(r, []int{0, -5, -5}, results())
	r.ClearFailures()
	assert.Equal(r, []int{0, 0, 0}, results())
	assert.Equal(r, before+9, r.Calls("cuStreamSynchronize"))
}

func testMemory(r *rig) {
	before := r.Live()
	memory := r.create("cuMemAlloc_v2", 79<<30)
	assert.Equal(r, before.Allocations+1, r.Live().Allocations)
	assert.NotZero(r, download[byte](r, memory, 1)[0])
	assert.Equal(r, 2, r.call("cuMemAlloc_v2", pin(r, []uintptr{0}), 2<<30))
	r.ok("cuMemFree_v2", memory)
	assert.Equal(r, before, r.Live())
	assert.EqualValues(r, 1<<32-1, r.create("cuDeviceTotalMem", 0))
}

func testPrematureFree(r *rig) {
	release := r.Hold(0)
	r.ok("cuMemFree_v2", upload(r, 1))
	release()
	assert.Equal(r, 700, r.call("cuStreamSynchronize", r.stream))
	assert.Equal(r, 700, r.call("cuMemAlloc_v2", pin(r, []uintptr{0}), 1))
	assert.Len(r, r.Violations(), 1)
}

func testOutOfBounds(r *rig) {
	assert.Equal(r, 700, r.call("cuMemcpyAsync", pin(r, make([]byte, 9)), upload[int64](r, 1), 9, r.stream))
}

func testManyStreams(r *rig) {
	const streams = 1500
	release := r.Hold(0)
	source := []int32{42}
	cells := r.create("cuMemAlloc_v2", 4*(streams+1))
	r.ok("cuMemcpyAsync", cells, pin(r, source), 4, r.stream)
	source[0] = 0 // pageable memory has been read already
	event := r.create("cuEventCreate", 0)
	for i := range uintptr(streams) {
		r.ok("cuEventRecord", event, r.stream)
		r.stream = r.create("cuStreamCreate", 1)
		r.ok("cuStreamWaitEvent", r.stream, event, 0)
		r.ok("cuMemcpyAsync", cells+4*(i+1), cells+4*i, 4, r.stream)
	}
	assert.Equal(r, 600, r.call("cuEventQuery", event))
	threads, err := os.ReadDir("/proc/self/task")
	require.NoError(r, err)
	assert.Less(r, len(threads), streams/10)
	release()
	assert.Equal(r, []int32{42}, download[int32](r, cells+4*streams, 1))
}

func testLose(r *rig) {
	defer r.Hold(0)()
	memory := upload(r, 1)
	before := r.Live().Allocations
	go func() { assert.NoError(r, r.Lose(0)) }()
	assert.Equal(r, 700, r.call("cuStreamSynchronize", r.stream))
	assert.Equal(r, 700, r.call("cuMemFree_v2", memory))
	assert.Equal(r, before-1, r.Live().Allocations)
	assert.Error(r, r.Lose(1))
}

func testGraphs(r *rig) {
	memory, graph := upload[byte](r, 1), []uintptr{0}
	r.ok("cuStreamBeginCapture_v2", r.stream, 2)
	r.ok("cuMemsetD8Async", memory, 7, 1, r.stream)
	r.ok("cuStreamEndCapture", r.stream, pin(r, graph))
	instance := r.create("cuGraphInstantiateWithFlags", graph[0], 0)
	r.ok("cuGraphDestroy", graph[0])
	assert.Equal(r, []byte{1}, download[byte](r, memory, 1))
	r.ok("cuGraphLaunch", instance, r.stream)
	r.ok("cuGraphExecDestroy", instance)
	assert.Equal(r, []byte{7}, download[byte](r, memory, 1))

	r.ok("cuStreamBeginCapture_v2", r.stream, 0)
	assert.Equal(r, 900, r.call("cuMemFree_v2", memory))
	assert.Equal(r, 901, r.call("cuStreamEndCapture", r.stream, pin(r, graph)))
}
