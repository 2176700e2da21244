package accel

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSelectors(t *testing.T) {
	onMachine(t, func(machine) {
		assert.Equal(t, ranks, accepted(Default))
		for want, s := range map[string]Selector{
			"cuda:gpu:0":         Default,
			"cpu:0":              CPU,
			"cnnl:accelerator:0": Accelerator,
			"cuda:gpu:1":         Supporting(Float64, Synchronous),
			"opencl:cpu:0":       func(d Device) int { return 100 - Default(d) },
			"sycl:gpu:0":         func(d Device) int { return min(len(d.Adapter), 1) - 1 }, // a tie at zero
		} {
			d, err := Select(s)
			require.NoError(t, err)
			assert.Equal(t, want, d.String())
			h, err := d.Open()
			require.NoError(t, err)
			assert.Equal(t, d, h.Device())
			require.NoError(t, h.Close())
		}
		assert.Equal(t, "cuda:gpu:0 cuda:gpu:1 sycl:gpu:0 sycl:gpu:1 opencl:gpu:0", accepted(GPU))
		assert.Equal(t, ranks, accepted(Supporting()))
		failure(t, second(Select(Supporting(NativeKernels))), ErrNoDevice, "cpu:0: the selector rejects it", "rocm: the driver is too old")
	})
}

func TestNilAndZeroAreRefused(t *testing.T) {
	failure(t, second(Select(nil)), ErrInvalidArgument)
	failure(t, second(Select(Supporting(nil))), ErrNoDevice)
	failure(t, second(Device{}.Open()), ErrInvalidArgument)
	assert.Negative(t, Default(Device{}))
	failure(t, second(Open(Device{}.String())), ErrInvalidArgument)
}

func TestBackendsSayWhyTheyOfferNothing(t *testing.T) {
	onMachine(t, func(m machine) {
		m["cnnl"].devices = nil
		reasons := map[string]string{"rocm": "too old", "cnnl": "reports no device", "ascend": "not linked"}
		var names []string
		for _, b := range Backends() {
			names = append(names, b.Name)
			assert.Equal(t, b.Name != "ascend", b.Linked)
			assert.Empty(t, b.Libraries())
			if reason := reasons[b.Name]; reason != "" {
				assert.Equal(t, b.Name, failure(t, b.Err, ErrNoDevice, reason).Backend)
			} else {
				assert.NoError(t, b.Err)
			}
		}
		assert.ElementsMatch(t, []string{"cuda", "rocm", "sycl", "opencl", "cnnl", "ascend", "cpu"}, names)
	})
}

func TestTheListOfDevicesIsTheCallers(t *testing.T) {
	clear(Devices())
	assert.Contains(t, accepted(CPU), "cpu:0")
}
