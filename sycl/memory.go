package sycl

import (
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/clquery"
	"github.com/accel/accel/internal/hostmem"
)

// alignment is the most that OpenCL's USM has to grant: the size of its widest type.
const alignment = 128

var aligned = usmDescription{structure: structureUSMDescription, align: alignment}

// memory serves device, host and foreign USM alike.
type memory struct {
	owner    *context // nil for foreign memory
	base     Pointer
	host     []byte
	reserved int // bytes of the host's budget
}

func (m *memory) Bytes() []byte { return m.host }

func (m *memory) Free() error {
	if m.owner == nil {
		return nil
	}
	defer hostmem.Release(m.reserved)
	return ur.USMFree(m.owner.handle, m.base).of("urUSMFree")
}

// address returns where a region starts, or 0 for an empty buffer.
func address(r driver.Region) Pointer {
	if r.Memory == nil {
		return 0
	}
	return r.Memory.(*memory).base + Pointer(r.Offset)
}

// allocate keeps the reservation only if fill succeeds.
func (c *context) allocate(hostBytes int, fill func(*memory) error) (driver.HostMemory, error) {
	if err := hostmem.Reserve(hostBytes); err != nil {
		return nil, err
	}
	m := &memory{owner: c, reserved: hostBytes}
	if err := fill(m); err != nil {
		hostmem.Release(hostBytes)
		return nil, err
	}
	return m, nil
}

func (c *context) Alloc(size int) (driver.Memory, error) {
	hostBytes := 0
	if c.device.usesHostMemory {
		hostBytes = size
	}
	return c.allocate(hostBytes, func(m *memory) error {
		return ur.USMDeviceAlloc(c.handle, c.device.handle, &aligned, 0, uintptr(size), &m.base).of("urUSMDeviceAlloc")
	})
}

func (c *context) AllocHost(size int) (driver.HostMemory, error) {
	return c.allocate(size, func(m *memory) error {
		var base unsafe.Pointer
		if err := ur.USMHostAlloc(c.handle, &aligned, 0, uintptr(size), &base).of("urUSMHostAlloc"); err != nil {
			return err
		}
		m.base, m.host = Pointer(base), unsafe.Slice((*byte)(base), size)
		return nil
	})
}

func (c *context) Wrap(foreign driver.Foreign, size, align int) (driver.Memory, error) {
	pointer, ok := foreign.(Pointer)
	if !ok {
		return nil, driver.ArgErrorf("memory", "a %T is not a sycl.Pointer", foreign)
	}
	q := queryIn("urUSMGetMemAllocInfo", ur.USMGetMemAllocInfo, c.handle, pointer)
	// Level Zero fails on a pointer that it doesn't know, where OpenCL answers.
	if pointer == 0 || clquery.Value[uint32](q.Optional(), allocationType) == usmTypeUnknown {
		return nil, driver.ArgErrorf("memory", "%#x is not USM of the device's context", pointer)
	}
	switch room := clquery.Value[Pointer](q, allocationBase) + clquery.Value[Pointer](q, allocationSize) - pointer; {
	case q.Err != nil:
		return nil, q.Err
	case room < Pointer(size):
		return nil, driver.ArgErrorf("n", "it needs %d bytes, and the allocation has %d from there", size, room)
	case pointer%Pointer(align) != 0:
		return nil, driver.ArgErrorf("memory", "%#x is not aligned to %d bytes", pointer, align)
	}
	return &memory{base: pointer}, nil
}
