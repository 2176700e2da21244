package opencl

import (
	"cmp"
	"sync"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

type context struct {
	*device
	handle  Context
	service CommandQueue // commits and maps memory, behind no one's work
	turns   sync.Mutex   // taken only for a singleThreaded runtime
	// built holds programs, by their sealed image, from Compile until the Load that follows it.
	built sync.Map
}

func (d *device) Open() (driver.Context, error) {
	defer dl.KeepSignals()()
	var status Status
	c := &context{device: d}
	properties := [...]uintptr{clContextPlatform, uintptr(d.platform), 0}
	if c.handle = cl.CreateContext(&properties[0], 1, &d.id, 0, 0, &status); status != 0 {
		return nil, status.as(driver.ErrNoDevice, "clCreateContext")
	}
	if c.service = cl.CreateCommandQueue(c.handle, d.id, 0, &status); status != 0 {
		return nil, cmp.Or(status.of("clCreateCommandQueue"), cl.ReleaseContext(c.handle).of("clReleaseContext"))
	}
	return c, nil
}

// enter and leave go around each use of the runtime: defer c.enter().leave().
func (c *context) enter() *context {
	if c.quirks.has(singleThreaded) {
		c.turns.Lock()
	}
	return c
}

func (c *context) leave() {
	if c.quirks.has(singleThreaded) {
		c.turns.Unlock()
	}
}

func (c *context) Close() (err error) {
	defer dl.KeepSignals()()
	for _, handle := range c.built.Range {
		err = cmp.Or(err, handle.(programHandle).release())
	}
	return cmp.Or(err, cl.ReleaseCommandQueue(c.service).of("clReleaseCommandQueue"), cl.ReleaseContext(c.handle).of("clReleaseContext"))
}
