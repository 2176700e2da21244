package opencl

import (
	"cmp"
	"sync"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/clquery"
	"github.com/accel/accel/internal/clsource"
	"github.com/accel/accel/internal/dl"
)

type program struct {
	context  *context
	handle   programHandle
	declared map[string][]clsource.Param // nil for SPIR-V
	kernels  []kernelHandle
}

type kernel struct {
	handle    kernelHandle
	info      driver.KernelInfo
	signature clsource.Signature

	// mu is held from setting the first argument until the launch has captured them all.
	mu       sync.Mutex
	launched bool
}

func (k *kernel) Info() driver.KernelInfo { return k.info }

func (k kernelHandle) release() error { return cl.ReleaseKernel(k).of("clReleaseKernel") }

func createKernel(p programHandle, name string) (handle kernelHandle, status Status) {
	handle = cl.CreateKernel(p, dl.CString(name), &status)
	return handle, status
}

func errNoKernel(name string) error {
	return driver.ArgErrorf("name", "the program has no kernel %q", name)
}

func (p *program) Kernel(name string) (driver.Kernel, error) {
	if _, found := p.declared[name]; !found && p.declared != nil {
		return nil, errNoKernel(name)
	}
	defer p.context.enter().leave()
	defer dl.KeepSignals()()
	handle, status := createKernel(p.handle, name)
	if status == clInvalidKernelName {
		return nil, errNoKernel(name)
	}
	if status != 0 {
		return nil, status.of("clCreateKernel")
	}
	k := &kernel{handle: handle}
	if err := p.describe(k, name); err != nil {
		return nil, cmp.Or(err, handle.release())
	}
	p.kernels = append(p.kernels, handle)
	return k, nil
}

func (p *program) describe(k *kernel, name string) (err error) {
	limits := &p.context.info.Limits
	// This comes first, since a __local argument that has been set counts as the kernel's own.
	q := newPartQuery("clGetKernelWorkGroupInfo", cl.GetKernelWorkGroupInfo, k.handle, p.context.id)
	k.info.SharedMemory = max(limits.SharedMemory-int(clquery.Value[uint64](q, clKernelLocalMemSize)), 0)
	switch required := clquery.Value[[3]uintptr](q, clKernelCompileWorkGroupSize); {
	case required[0] != 0:
		k.info.GroupThreads = int(required[0] * required[1] * required[2])
	case p.context.quirks.has(understatedGroups):
		k.info.GroupThreads = limits.GroupThreads
	default:
		k.info.GroupThreads = int(clquery.Value[uintptr](q, clKernelWorkGroupSize))
	}
	params, known := p.declared[name]
	if !known {
		params, err = declaredParams(k.handle)
	}
	if err = cmp.Or(q.Err, err); err != nil {
		return err
	}
	k.signature, err = clsource.NewSignature(name, params)
	k.info.Params = k.signature.Params
	return err
}

var spaces = map[int]clsource.Space{
	clKernelArgAddressGlobal:   clsource.Global,
	clKernelArgAddressConstant: clsource.Global,
	clKernelArgAddressLocal:    clsource.Local,
	clKernelArgAddressPrivate:  clsource.Private,
}

func declaredParams(k kernelHandle) ([]clsource.Param, error) {
	whole := newQuery("clGetKernelInfo", cl.GetKernelInfo, k)
	params := make([]clsource.Param, whole.Number(clKernelNumArgs))
	for i := range params {
		q := newPartQuery("clGetKernelArgInfo", cl.GetKernelArgInfo, k, uint32(i))
		params[i] = clsource.Param{Space: spaces[q.Number(clKernelArgAddressQualifier)], Type: q.Text(clKernelArgTypeName)}
		if params[i].Space == clsource.UnknownSpace {
			params[i].Space = probeSpace(k, uint32(i))
		}
	}
	return params, whole.Err
}

// probeSpace tells a parameter's space by what it accepts: only pointers take no value, and only
// a __local one takes any size.
func probeSpace(k kernelHandle, index uint32) clsource.Space {
	switch {
	case cl.SetKernelArg(k, index, leastShared, nil) == 0:
		return clsource.Local
	case cl.SetKernelArg(k, index, unsafe.Sizeof(Mem(0)), nil) == 0:
		return clsource.Global
	}
	return clsource.Private
}

func (p *program) Close() (err error) {
	defer p.context.enter().leave()
	for _, k := range p.kernels {
		err = cmp.Or(err, k.release())
	}
	return cmp.Or(err, p.handle.release())
}
