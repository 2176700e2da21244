package selftest

import (
	"log/slog"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/cpu"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

func cpuDevice(t *testing.T) driver.Device {
	devices, err := cpu.Backend{}.Devices()
	require.NoError(t, err)
	return devices[0]
}

func open(t *testing.T, device *engine.Device, options engine.Options) (*engine.Handle, error) {
	options.Log = slog.New(slog.DiscardHandler)
	h, err := device.Open(options, Admit)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h, err
}

func openCPU(t *testing.T, options engine.Options) *engine.Handle {
	t.Helper()
	h, err := open(t, engine.NewDevice("cpu", "cpu:0", cpuDevice(t)), options)
	require.NoError(t, err)
	return h
}

func download[T any](t *testing.T, v engine.View) []T {
	values := make([]T, engine.Typed[T](v).Len())
	require.NoError(t, v.Read(t.Context(), engine.Bytes(values)))
	return values
}

func TestCPUPassesAtEveryLevelAndKeepsNoMemory(t *testing.T) {
	for level := range 3 {
		h := openCPU(t, engine.Options{Queue: driver.QueueConfig{DebugLevel: level}})
		results := Run(h)
		require.Len(t, results, 12)
		for _, r := range results {
			assert.Equal(t, Result{Name: r.Name, Outcome: Passed}, r, "level %d", level)
		}
		assert.Zero(t, h.Stats().InUse)
		assert.Zero(t, h.Stats().Pinned)
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	h := openCPU(t, engine.Options{MemoryLimit: 6000}) // room for the int8 A, and not for the rest
	for _, r := range Run(h) {
		assert.Equal(t, Failed, r.Outcome, r.Name)
		assert.ErrorIs(t, r.Err, driver.ErrOutOfMemory, r.Name)
	}
	assert.Zero(t, h.Stats().InUse)
}

func TestUnsupportedIsNoFailure(t *testing.T) {
	assert.Equal(t, Unsupported, OutcomeOf(&driver.Error{Status: driver.ErrUnsupported}))
}

func TestVerifyRefusesAnUnwrittenResult(t *testing.T) {
	h := openCPU(t, engine.Options{})
	for _, pair := range Pairs {
		p, err := pair.Prepare(h, 3, 2, 5)
		require.NoError(t, err)
		assert.ErrorContains(t, p.Verify(2), "element (0, 0) of a 3×2 product", pair.String())
	}
}

func TestVerifyRefusesLoweredPrecision(t *testing.T) {
	prepared, err := pairOf(f32, f32).Prepare(openCPU(t, engine.Options{}), 8, 8, 80)
	require.NoError(t, err)
	p := prepared.(*product[float32, float32])
	a := download[float32](t, p.a.device)
	for i, x := range a {
		a[i] = math.Float32frombits((math.Float32bits(x) + 1<<12) &^ (1<<13 - 1)) // to TF32
	}
	require.NoError(t, p.a.device.Write(engine.Bytes(a)))
	require.NoError(t, p.Multiply())
	assert.ErrorContains(t, p.Verify(8), "should be")
}

func TestVerifyFindsAnErrorOfOneInTheLastCorner(t *testing.T) {
	const m, n, k = 600, 20, 500 // A is longer than its cycle
	prepared, err := pairOf(i8, i32).Prepare(openCPU(t, engine.Options{}), m, n, k)
	require.NoError(t, err)
	p := prepared.(*product[int8, int32])
	require.NoError(t, p.Multiply())
	require.NoError(t, p.Verify(4))

	corner := slice[int32](p.c, m*n-1, m*n)
	value := download[int32](t, corner)
	require.NoError(t, corner.Write(engine.Bytes([]int32{value[0] + 1})))
	assert.ErrorContains(t, p.Verify(4), "element (599, 19)")
}

func TestExpectNamesTheWrongElement(t *testing.T) {
	buffer, err := engine.Upload(openCPU(t, engine.Options{}), []uint32{1, 2, 3})
	require.NoError(t, err)
	assert.EqualError(t, expect(buffer, []uint32{1, 2, 4}), "element 2 is 0x3, and should be 0x4")
}

func TestSample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4}, sample(random, 5, 9))
	assert.Len(t, sample(random, 100, 7), 7)
	assert.Subset(t, []int{0}, sample(random, 1, 7))
}
