package accel

import (
	"bytes"
	"log/slog"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
)

func TestOpenLoadsOnlyWhatItTries(t *testing.T) {
	onMachine(t, func(m machine) {
		asked := func() []int {
			return []int{m["cuda"].asked, m["rocm"].asked, m["sycl"].asked, m["opencl"].asked, m["cnnl"].asked}
		}
		opened(t, "cpu")
		failure(t, second(Open("cpu:gpu")), ErrNoDevice)
		failure(t, second(Open("gpu", DebugLevel(3))), ErrInvalidArgument)
		assert.Equal(t, []int{0, 0, 0, 0, 0}, asked())

		var group sync.WaitGroup
		for _, filter := range []string{"", "cuda", "gpu:1", "cpu,gpu"} {
			group.Go(func() { opened(t, filter) })
		}
		group.Wait()
		assert.Equal(t, []int{1, 0, 0, 0, 0}, asked())
		opened(t, "opencl:cpu")
		assert.Equal(t, []int{1, 0, 0, 1, 0}, asked())
	})
}

func TestOpenTakesTheBestMatchThatOpens(t *testing.T) {
	onMachine(t, func(m machine) {
		m.device("cuda", 0).refusal = driver.Errorf(ErrUnknown, "it failed its self-test")
		m.device("cuda", 1).refusal = driver.Errorf(ErrOutOfMemory, "it is full")
		var log bytes.Buffer
		assert.Equal(t, "sycl:gpu:0", opened(t, "", Logger(slog.New(slog.NewTextHandler(&log, nil)))))
		for _, said := range []string{"self-test", "it is full", "rocm: the driver is too old", "device=sycl:gpu:0"} {
			assert.Contains(t, log.String(), said)
		}
		failure(t, second(Open("cuda,hip,ascend")), ErrNoDevice,
			"cuda:gpu:0: it failed its self-test", "cuda:gpu:1: it is full", "rocm: the driver is too old", "ascend: it is not linked")
		failure(t, second(Open("gpu:0")), ErrNoDevice, "self-test", "sycl:gpu:0: the filter does not match it")

		e := failure(t, second(Devices()[1].Open()), ErrOutOfMemory)
		assert.Equal(t, []string{"cuda", "Open"}, []string{e.Backend, e.Op})
	})
}

func TestTheVariableStandsForTheEmptyFilter(t *testing.T) {
	onMachine(t, func(machine) {
		t.Setenv(deviceVariable, " OpenCL:CPU ")
		assert.Equal(t, []string{"opencl:cpu:0", "opencl:cpu:0", "cuda:gpu:0"}, []string{opened(t, ""), opened(t, " "), opened(t, "gpu")})
		t.Setenv(deviceVariable, "abc")
		failure(t, second(Open("")), ErrInvalidArgument, "$ACCEL_DEVICE", "abc")
		t.Setenv(deviceVariable, "rocm")
		failure(t, second(Open("")), ErrNoDevice, "$ACCEL_DEVICE", "too old")
	})
}

func TestOptions(t *testing.T) {
	d, err := Select(CPU)
	require.NoError(t, err)
	for arg, refused := range map[string][]Option{"DebugLevel": {DebugLevel(-1), DebugLevel(3)}, "MemoryLimit": {MemoryLimit(0), MemoryLimit(-1)}} {
		for _, opt := range refused {
			assert.Equal(t, arg, failure(t, second(Open("cpu", opt)), ErrInvalidArgument).Arg)
			assert.Equal(t, arg, failure(t, second(d.Open(opt)), ErrInvalidArgument).Arg)
		}
	}
	h, err := Open("cpu", Option{}, Logger(nil), DebugLevel(2), MemoryLimit(1), MemoryLimit(4096))
	require.NoError(t, err)
	defer h.Close()
	assert.EqualValues(t, 4096, h.MemoryStats().Limit)
	e := failure(t, second(Alloc[byte](h, 4097)), ErrOutOfMemory)
	assert.Equal(t, []string{"cpu", "Alloc"}, []string{e.Backend, e.Op})
}
