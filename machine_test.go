package accel

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/cpu"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/child"
)

// fakeBackend offers devices that are the CPU under other descriptions.
type fakeBackend struct {
	devices []driver.Device
	err     error
	asked   int
}

func (b *fakeBackend) Devices() ([]driver.Device, error) {
	b.asked++
	return b.devices, b.err
}

type fakeDevice struct {
	kind    DeviceType
	adapter string
	lacks   driver.TypeSet
	refusal error
}

func host() driver.Device {
	found, _ := cpu.Backend{}.Devices()
	return found[0]
}

func (d *fakeDevice) Info() driver.Info {
	info := host().Info()
	info.Type, info.Adapter, info.Types = d.kind, d.adapter, info.Types&^d.lacks
	return info
}

func (d *fakeDevice) Open() (driver.Context, error) {
	if d.refusal != nil {
		return nil, d.refusal
	}
	return host().Open()
}

// machine holds the back ends of a pretended machine, by name.
type machine map[string]*fakeBackend

func (m machine) device(backend string, i int) *fakeDevice {
	return m[backend].devices[i].(*fakeDevice)
}

// ranks is every device of the machine, best first.
const ranks = "cuda:gpu:0 cuda:gpu:1 sycl:gpu:0 sycl:gpu:1 opencl:gpu:0 cnnl:accelerator:0 opencl:accelerator:0 cpu:0 sycl:cpu:0 opencl:cpu:0"

// onMachine runs body in a process with the same back ends under every build tag and on all hardware.
func onMachine(t *testing.T, body func(machine)) {
	if !child.Run(t, deviceVariable+"=") {
		return
	}
	of := func(devices ...driver.Device) *fakeBackend { return &fakeBackend{devices: devices} }
	m := machine{
		"cuda":   of(&fakeDevice{kind: TypeGPU, lacks: driver.SetOf(Float64)}, &fakeDevice{kind: TypeGPU}),
		"rocm":   {err: driver.Errorf(ErrNoDevice, "the driver is too old")},
		"sycl":   of(&fakeDevice{kind: TypeCPU, adapter: "opencl"}, &fakeDevice{kind: TypeGPU, adapter: "opencl"}, &fakeDevice{kind: TypeGPU, adapter: "level_zero"}),
		"opencl": of(&fakeDevice{kind: TypeCPU}, &fakeDevice{kind: TypeAccelerator}, &fakeDevice{kind: TypeGPU}),
		"cnnl":   of(&fakeDevice{kind: TypeAccelerator}),
	}
	for _, b := range backends {
		if fake := m[b.name]; fake != nil {
			b.driver = fake
		} else if b != cpuBackend {
			b.driver = nil
		}
	}
	body(m)
}

// accepted lists the devices that s does not reject.
func accepted(s Selector) string {
	var names []string
	for _, d := range Devices() {
		if s(d) >= 0 {
			names = append(names, d.String())
		}
	}
	return strings.Join(names, " ")
}

// opened returns the name of the device that Open picks.
func opened(t *testing.T, filter string, opts ...Option) string {
	t.Helper()
	h, err := Open(filter, opts...)
	require.NoError(t, err)
	require.NoError(t, h.Close())
	return h.Device().String()
}

func failure(t *testing.T, err error, status Status, words ...string) Error {
	t.Helper()
	var e *Error
	require.ErrorAs(t, err, &e)
	assert.ErrorIs(t, err, status)
	assert.Equal(t, status, StatusOf(err))
	for _, word := range words {
		assert.ErrorContains(t, err, word)
	}
	return *e
}

func second[T any](_ T, err error) error { return err }
