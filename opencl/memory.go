package opencl

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/hostmem"
)

// memory is a buffer object, which is never a sub-buffer, from origin onwards.
type memory struct {
	*context
	mem     Mem
	origin  int            // not 0 only in wrapped memory
	refund  func() error   // gives back the memory behind it, unless that is the runtime's
	virtual unsafe.Pointer // its address, if it is in shared virtual memory
}

func (m Mem) release() error { return cl.ReleaseMemObject(m).of("clReleaseMemObject") }

// locate returns the zero Memory for an empty buffer.
func locate(r driver.Region) Memory {
	if r.Memory == nil {
		return Memory{}
	}
	m := r.Memory.(*memory)
	return Memory{Mem: m.mem, Offset: m.origin + r.Offset}
}

func (c *context) createBuffer(flags uint64, size int, host unsafe.Pointer) (Mem, error) {
	var status Status
	mem := cl.CreateBuffer(c.handle, clMemReadWrite|flags, uintptr(size), host, &status)
	return mem, status.of("clCreateBuffer")
}

func (c *context) Alloc(size int) (driver.Memory, error) {
	defer c.enter().leave()
	m, err := c.alloc(size)
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (c *context) alloc(size int) (*memory, error) {
	if c.info.Type == driver.CPU {
		return c.allocInProcess(size)
	}
	m, err := c.allocInRuntime(0, size, c.usesHostMemory)
	if err != nil {
		return nil, err
	}
	// Runtimes put off finding the memory until its first use, which is too late to trim the pool.
	status := cl.EnqueueMigrateMemObjects(c.service, 1, &m.mem, clMigrateMemObjectContentUndefined, 0, nil, nil)
	if err := cmp.Or(status.of("clEnqueueMigrateMemObjects"), cl.Finish(c.service).of("clFinish")); err != nil {
		return nil, cmp.Or(err, m.free())
	}
	return m, nil
}

func (c *context) allocInRuntime(flags uint64, size int, onHost bool) (m *memory, err error) {
	m = &memory{context: c}
	if onHost {
		if err := hostmem.Reserve(size); err != nil {
			return nil, err
		}
		m.refund = func() error { hostmem.Release(size); return nil }
	}
	if m.mem, err = c.createBuffer(flags, size, nil); err != nil {
		return nil, cmp.Or(err, m.free())
	}
	return m, nil
}

// allocInProcess gives a CPU the memory that the Go back end would use: within the process's
// budget, and in huge pages.
func (c *context) allocInProcess(size int) (*memory, error) {
	align := c.info.Alignment
	block, err := hostmem.Alloc(size + min(align, math.MaxInt-size))
	if err != nil {
		return nil, err
	}
	start := unsafe.Pointer(&block.Bytes()[0])
	m := &memory{context: c, refund: block.Free}
	if m.mem, err = c.createBuffer(clMemUseHostPtr, size, unsafe.Add(start, -uintptr(start)%uintptr(align))); err != nil {
		return nil, cmp.Or(err, m.free())
	}
	return m, nil
}

// allocVirtual returns a buffer that kernels can also take pointers into.
func (c *context) allocVirtual(size int) (m *memory, err error) {
	start := cl.SVMAlloc(c.handle, clMemReadWrite, uintptr(size), 0)
	if start == nil {
		return nil, driver.Errorf(driver.ErrOutOfMemory, "no room for a copy of %d bytes of overlapping views", size)
	}
	m = &memory{context: c, virtual: start, refund: func() error { cl.SVMFree(c.handle, start); return nil }}
	if m.mem, err = c.createBuffer(clMemUseHostPtr, size, start); err != nil {
		return nil, cmp.Or(err, m.free())
	}
	return m, nil
}

func (m *memory) Free() error {
	defer m.enter().leave()
	return m.free()
}

func (m *memory) free() (err error) {
	if m.mem != 0 {
		err = m.mem.release()
	}
	if m.refund != nil {
		err = cmp.Or(err, m.refund())
	}
	return err
}

// pinned is a buffer that stays mapped. Commands may not name a mapped buffer, so copies name its
// address, which the runtime recognises as pinned.
type pinned struct {
	buffer *memory
	bytes  []byte
}

func (c *context) AllocHost(size int) (driver.HostMemory, error) {
	if c.info.Type == driver.CPU {
		block, err := hostmem.Alloc(size)
		if err != nil {
			return nil, err
		}
		return block, nil
	}
	defer c.enter().leave()
	m, err := c.allocInRuntime(clMemAllocHostPtr, size, true)
	if err != nil {
		return nil, err
	}
	var status Status
	start := cl.EnqueueMapBuffer(c.service, m.mem, clBlocking, clMapRead|clMapWrite, 0, uintptr(size), 0, nil, nil, &status)
	if status != 0 {
		return nil, cmp.Or(status.of("clEnqueueMapBuffer"), m.free())
	}
	return &pinned{m, unsafe.Slice(start, size)}, nil
}

func (p *pinned) Bytes() []byte { return p.bytes }

func (p *pinned) Free() error {
	m := p.buffer
	defer m.enter().leave()
	status := cl.EnqueueUnmapMemObject(m.service, m.mem, &p.bytes[0], 0, nil, nil)
	return cmp.Or(status.of("clEnqueueUnmapMemObject"), cl.Finish(m.service).of("clFinish"), m.free())
}
