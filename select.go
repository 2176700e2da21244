package accel

import (
	"slices"
	"strings"

	"github.com/accel/accel/driver"
)

// Selector scores a device. The highest score wins, and a negative one rejects the device.
type Selector func(Device) int

// Default accepts every device. It ranks a GPU through its vendor's runtime, a GPU through SYCL
// or OpenCL, other accelerators, the Go CPU back end, and a CPU through SYCL or OpenCL.
func Default(d Device) int {
	place := slices.IndexFunc(ranking, func(c class) bool { return c.backend.name == d.Backend && c.kind == d.Type })
	if place < 0 {
		return -1
	}
	return len(ranking) - place
}

// GPU is Default for GPUs alone.
func GPU(d Device) int { return scoreIf(d, d.Type == TypeGPU) }

// CPU is Default for CPUs alone.
func CPU(d Device) int { return scoreIf(d, d.Type == TypeCPU) }

// Accelerator is Default for the devices that are neither GPUs nor CPUs.
func Accelerator(d Device) int { return scoreIf(d, d.Type == TypeAccelerator) }

// Supporting returns Default for the devices that have all these element types and features.
func Supporting(capabilities ...Capability) Selector {
	return func(d Device) int { return scoreIf(d, d.Supports(capabilities...)) }
}

func scoreIf(d Device, accepted bool) int {
	if !accepted {
		return -1
	}
	return Default(d)
}

// Select returns the device that s scores highest, the first in [Devices] if several tie.
func Select(s Selector) (Device, error) {
	if s == nil {
		return Device{}, driver.Annotate(driver.ArgErrorf("s", "it must not be nil"), "", "Select")
	}
	var (
		best      Device
		bestScore = -1
		reasons   []string
	)
	for _, d := range Devices() {
		if score := s(d); score > bestScore {
			best, bestScore = d, score
		}
		reasons = append(reasons, d.String()+": the selector rejects it")
	}
	if bestScore < 0 {
		return Device{}, noDevice("Select", "the selector accepts none", append(reasons, whyNoDevices(func(class) bool { return true })...))
	}
	return best, nil
}

// whyNoDevices gives the reason of each back end that has a wanted class and offers no device.
func whyNoDevices(wanted func(class) bool) (reasons []string) {
	for _, b := range backends {
		if slices.ContainsFunc(ranking, func(c class) bool { return c.backend == b && wanted(c) }) {
			if b.once.Do(b.discover); b.err != nil {
				reasons = append(reasons, b.name+": "+driver.Detail(b.err))
			}
		}
	}
	return reasons
}

func noDevice(op, summary string, reasons []string) error {
	return &Error{Status: ErrNoDevice, Op: op, Text: strings.Join(append([]string{summary}, reasons...), "\n  ")}
}
