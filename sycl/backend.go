package sycl

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// Backend is the SYCL [driver.Backend].
type Backend struct{}

// Devices implements [driver.Backend]. One driver's failure does not hide the others' devices.
func (Backend) Devices() ([]driver.Device, error) {
	if err := loaderLibrary().Err; err != nil {
		return nil, err
	}
	var s survey
	s.addAdapters()
	if len(s.devices) == 0 {
		return nil, s.noDevice()
	}
	// A GPU that both adapters reach is best used through Level Zero, as libsycl does.
	slices.SortStableFunc(s.devices, func(a, b driver.Device) int { return cmp.Compare(a.(*device).backend, b.(*device).backend) })
	return s.devices, nil
}

// survey gathers the usable devices, and why the rest are not.
type survey struct {
	devices []driver.Device
	reasons []string
}

func (s *survey) note(err error) {
	if err != nil {
		s.reasons = append(s.reasons, driver.Detail(err))
	}
}

func (s *survey) addAdapters() {
	defer dl.Loading()()
	adapters, err := enumerate("urAdapterGet", ur.AdapterGet)
	s.note(err)
	for _, adapter := range adapters {
		s.addAdapter(adapter)
	}
}

func (s *survey) addAdapter(adapter adapterHandle) {
	platforms, err := enumerate("urPlatformGet", func(room uint32, platforms *platformHandle, count *uint32) Status {
		return loadedABI.platforms(adapter, room, platforms, count)
	})
	s.note(err)
	for _, platform := range platforms {
		handles, err := enumerate("urDeviceGet", func(room uint32, devices *Device, count *uint32) Status {
			return ur.DeviceGet(platform, deviceTypeAll, room, devices, count)
		})
		s.note(err)
		for _, handle := range handles {
			d, err := describe(platform, handle)
			if s.note(err); err == nil {
				s.devices = append(s.devices, d)
			}
		}
	}
}

func (s *survey) noDevice() error {
	// An ICD loader keeps to itself why a driver did not load.
	cpuDriver := filepath.Join(filepath.Dir(loaderLibrary().Path), "intel-ocl-cpu", "libintelocl.so")
	if err := dl.Probe(cpuDriver); err != nil {
		s.reasons = append(s.reasons, "Intel's CPU driver does not load: "+err.Error()+" (activate its conda environment)")
	}
	s.reasons = append(s.reasons, "it needs Intel's GPU driver, or for the CPU Intel's OpenCL runtime (intel-opencl-rt)")
	return driver.Errorf(driver.ErrNoDevice, "the Unified Runtime has no usable device: %s", strings.Join(s.reasons, "; "))
}
