package selftest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// unproven is the CPU, posing as a device whose library may get a sign wrong.
type unproven struct {
	driver.Device
	sign     float64
	products int
}

func (d *unproven) Info() driver.Info {
	info := d.Device.Info()
	info.Unproven = true
	return info
}

func (d *unproven) Open() (driver.Context, error) {
	context, err := d.Device.Open()
	return unprovenContext{context, d}, err
}

type unprovenContext struct {
	driver.Context
	device *unproven
}

func (c unprovenContext) NewQueue(config driver.QueueConfig) (driver.Queue, error) {
	queue, err := c.Context.NewQueue(config)
	return unprovenQueue{queue, c.device}, err
}

type unprovenQueue struct {
	driver.Queue
	device *unproven
}

func (q unprovenQueue) Gemm(g driver.Gemm) error {
	q.device.products++
	if g.In == driver.Int8 {
		g.Alpha *= q.device.sign
	}
	return q.Queue.(driver.BLAS).Gemm(g)
}

func TestAnUnprovenDeviceIsTestedOnceOutsideTheCallersLimit(t *testing.T) {
	found := &unproven{Device: cpuDevice(t), sign: 1}
	device := engine.NewDevice("cpu", "cpu:0", found)
	h, err := open(t, device, engine.Options{MemoryLimit: 1})
	require.NoError(t, err)
	assert.Zero(t, h.Stats().Peak)
	assert.GreaterOrEqual(t, found.products, len(Pairs))
	require.NoError(t, h.Close())

	found.products = 0
	_, err = open(t, device, engine.Options{})
	require.NoError(t, err)
	assert.Zero(t, found.products)
}

func TestAWrongAnswerRefusesTheDevice(t *testing.T) {
	device := engine.NewDevice("cpu", "cpu:0", &unproven{Device: cpuDevice(t), sign: -1})
	for range 2 {
		h, err := open(t, device, engine.Options{})
		assert.Nil(t, h)
		assert.ErrorIs(t, err, driver.ErrNoDevice)
		assert.ErrorContains(t, err, "it failed its self-test, in GEMM int8 to int32: element (0, 0)")
	}
}
