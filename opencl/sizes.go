package opencl

import (
	"cmp"
	"fmt"

	"github.com/accel/accel/internal/clquery"
	"github.com/accel/accel/internal/clsource"
)

const sizeProbe = "\n__kernel __attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) void %s() {}\n"

// measureParams fills in the sizes of the structs and typedefs that kernels take by value. It
// builds the source again with a kernel for each, whose group size tells without a launch.
func (c *context) measureParams(kernels map[string][]clsource.Param, text, options string) error {
	probes := map[string][]*clsource.Param{}
	for _, params := range kernels {
		for i := range params {
			if p := &params[i]; p.Unsized() {
				probes[p.Type] = append(probes[p.Type], p)
			}
		}
	}
	if len(probes) == 0 {
		return nil
	}
	names := map[string]string{}
	for typeName := range probes {
		names[typeName] = fmt.Sprint("accel_size_", len(names))
		text += fmt.Sprintf(sizeProbe, typeName, names[typeName])
	}
	handle, err := c.buildSource(text, options)
	if err != nil {
		return nil //nolint:nilerr // a type that cannot be named out there stays unchecked
	}
	for typeName, params := range probes {
		k, status := createKernel(handle, names[typeName])
		if status != 0 {
			return cmp.Or(status.of("clCreateKernel"), handle.release())
		}
		q := newPartQuery("clGetKernelWorkGroupInfo", cl.GetKernelWorkGroupInfo, k, c.id)
		size := clquery.Value[[3]uintptr](q, clKernelCompileWorkGroupSize)[0]
		for _, p := range params {
			p.Size = int(size)
		}
		err = cmp.Or(err, q.Err, k.release())
	}
	return cmp.Or(err, handle.release())
}
