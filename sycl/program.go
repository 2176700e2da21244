package sycl

import (
	"cmp"
	"sync"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/clquery"
	"github.com/accel/accel/internal/clsource"
	"github.com/accel/accel/internal/dl"
)

type program struct {
	c        *context
	handle   programHandle
	declared declarations
	kernels  []kernelHandle
}

type kernel struct {
	handle    kernelHandle
	info      driver.KernelInfo
	signature clsource.Signature

	// mu is held from setting the first argument until the launch has captured them all.
	mu   sync.Mutex
	next launch
}

func (k *kernel) Info() driver.KernelInfo { return k.info }

// createKernel returns a kernel that lasts as long as the program.
func (p *program) createKernel(name string) (handle kernelHandle, err error) {
	if err := ur.KernelCreate(p.handle, dl.CString(name), &handle).of("urKernelCreate"); err != nil {
		return 0, err
	}
	p.kernels = append(p.kernels, handle)
	return handle, nil
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	params, declared := p.declared[name]
	if !declared {
		return nil, driver.ArgErrorf("name", "the program has no kernel %q", name)
	}
	signature, err := clsource.NewSignature(name, params)
	if err != nil {
		return nil, err
	}
	defer dl.KeepSignals()()
	handle, err := p.createKernel(name)
	if err != nil {
		return nil, err
	}
	q := queryIn("urKernelGetGroupInfo", ur.KernelGetGroupInfo, handle, p.c.device.handle)
	required := clquery.Value[[3]uintptr](q, kernelRequiredGroup)
	info := driver.KernelInfo{
		Params:       signature.Params,
		GroupThreads: int(cmp.Or(required[0]*required[1]*required[2], clquery.Value[uintptr](q, kernelGroupThreads))),
		SharedMemory: max(p.c.device.info.Limits.SharedMemory-int(clquery.Value[uintptr](q, kernelLocalMemory)), 0),
	}
	return &kernel{handle: handle, info: info, signature: signature, next: newLaunch(len(params))}, q.Err
}

func (p *program) Close() (err error) {
	for _, kernel := range p.kernels {
		err = cmp.Or(err, ur.KernelRelease(kernel).of("urKernelRelease"))
	}
	return cmp.Or(err, ur.ProgramRelease(p.handle).of("urProgramRelease"))
}
