package opencl

import (
	"unsafe"

	"github.com/accel/accel/internal/dl"
)

// The handles that are never lent.
type (
	platformID    uintptr
	programHandle uintptr
	kernelHandle  uintptr
	eventHandle   uintptr
)

// cl holds OpenCL 1.2, and what is optional from later versions. The loader exports those whatever
// its platforms implement, so a device must be asked before one is called.
var cl struct {
	GetPlatformIDs  func(room uint32, platforms *platformID, count *uint32) Status
	GetPlatformInfo func(p platformID, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	GetDeviceIDs    func(p platformID, types uint64, room uint32, devices *DeviceID, count *uint32) Status
	GetDeviceInfo   func(d DeviceID, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status

	CreateContext       func(properties *uintptr, count uint32, devices *DeviceID, notify, data uintptr, status *Status) Context
	ReleaseContext      func(Context) Status
	CreateCommandQueue  func(c Context, d DeviceID, properties uint64, status *Status) CommandQueue
	ReleaseCommandQueue func(CommandQueue) Status
	Flush               func(CommandQueue) Status
	Finish              func(CommandQueue) Status

	CreateBuffer     func(c Context, flags uint64, size uintptr, host unsafe.Pointer, status *Status) Mem
	CreateSubBuffer  func(parent Mem, flags uint64, kind uint32, region *bufferRegion, status *Status) Mem
	GetMemObjectInfo func(m Mem, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	RetainMemObject  func(Mem) Status
	ReleaseMemObject func(Mem) Status
	SVMAlloc         func(c Context, flags uint64, size uintptr, align uint32) unsafe.Pointer
	SVMFree          func(c Context, pointer unsafe.Pointer) Status

	EnqueueReadBuffer        func(q CommandQueue, m Mem, blocking uint32, offset, size uintptr, host *byte, waits uint32, after, done *eventHandle) Status
	EnqueueWriteBuffer       func(q CommandQueue, m Mem, blocking uint32, offset, size uintptr, host *byte, waits uint32, after, done *eventHandle) Status
	EnqueueCopyBuffer        func(q CommandQueue, src, dst Mem, srcOffset, dstOffset, size uintptr, waits uint32, after, done *eventHandle) Status
	EnqueueFillBuffer        func(q CommandQueue, m Mem, pattern *uint32, patternSize, offset, size uintptr, waits uint32, after, done *eventHandle) Status
	EnqueueMapBuffer         func(q CommandQueue, m Mem, blocking uint32, flags uint64, offset, size uintptr, waits uint32, after, done *eventHandle, status *Status) *byte
	EnqueueUnmapMemObject    func(q CommandQueue, m Mem, mapped *byte, waits uint32, after, done *eventHandle) Status
	EnqueueMigrateMemObjects func(q CommandQueue, count uint32, m *Mem, flags uint64, waits uint32, after, done *eventHandle) Status
	EnqueueNDRangeKernel     func(q CommandQueue, k kernelHandle, sides uint32, origin, threads, group *uintptr, waits uint32, after, done *eventHandle) Status
	EnqueueMarker            func(q CommandQueue, waits uint32, after, done *eventHandle) Status
	EnqueueBarrier           func(q CommandQueue, waits uint32, after, done *eventHandle) Status

	WaitForEvents         func(count uint32, events *eventHandle) Status
	GetEventInfo          func(e eventHandle, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	GetEventProfilingInfo func(e eventHandle, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	ReleaseEvent          func(eventHandle) Status

	CreateProgramWithSource func(c Context, count uint32, texts **byte, sizes *uintptr, status *Status) programHandle
	CreateProgramWithBinary func(c Context, count uint32, devices *DeviceID, sizes *uintptr, binaries **byte, each, status *Status) programHandle
	CreateProgramWithIL     func(c Context, module *byte, size uintptr, status *Status) programHandle
	BuildProgram            func(p programHandle, count uint32, devices *DeviceID, options *byte, notify, data uintptr) Status
	GetProgramInfo          func(p programHandle, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	GetProgramBuildInfo     func(p programHandle, d DeviceID, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	ReleaseProgram          func(programHandle) Status

	CreateKernel           func(p programHandle, name *byte, status *Status) kernelHandle
	GetKernelInfo          func(k kernelHandle, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	GetKernelArgInfo       func(k kernelHandle, index, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	GetKernelWorkGroupInfo func(k kernelHandle, d DeviceID, which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	SetKernelArg           func(k kernelHandle, index uint32, size uintptr, value unsafe.Pointer) Status
	SetKernelArgSVMPointer func(k kernelHandle, index uint32, pointer unsafe.Pointer) Status
	ReleaseKernel          func(kernelHandle) Status
}

func symbols() []dl.Symbol {
	return []dl.Symbol{
		dl.Func3(&cl.GetPlatformIDs, "clGetPlatformIDs"),
		dl.Func5(&cl.GetPlatformInfo, "clGetPlatformInfo"),
		dl.Func5(&cl.GetDeviceIDs, "clGetDeviceIDs"),
		dl.Func5(&cl.GetDeviceInfo, "clGetDeviceInfo"),
		dl.Func6(&cl.CreateContext, "clCreateContext"),
		dl.Func1(&cl.ReleaseContext, "clReleaseContext"),
		dl.Func4(&cl.CreateCommandQueue, "clCreateCommandQueue"),
		dl.Func1(&cl.ReleaseCommandQueue, "clReleaseCommandQueue"),
		dl.Func1(&cl.Flush, "clFlush"),
		dl.Func1(&cl.Finish, "clFinish"),
		dl.Func5(&cl.CreateBuffer, "clCreateBuffer"),
		dl.Func5(&cl.CreateSubBuffer, "clCreateSubBuffer"),
		dl.Func5(&cl.GetMemObjectInfo, "clGetMemObjectInfo"),
		dl.Func1(&cl.RetainMemObject, "clRetainMemObject"),
		dl.Func1(&cl.ReleaseMemObject, "clReleaseMemObject"),
		dl.Func4(&cl.SVMAlloc, "clSVMAlloc").Optional(),
		dl.Func2(&cl.SVMFree, "clSVMFree").Optional(),
		dl.Func9(&cl.EnqueueReadBuffer, "clEnqueueReadBuffer"),
		dl.Func9(&cl.EnqueueWriteBuffer, "clEnqueueWriteBuffer"),
		dl.Func9(&cl.EnqueueCopyBuffer, "clEnqueueCopyBuffer"),
		dl.Func9(&cl.EnqueueFillBuffer, "clEnqueueFillBuffer"),
		dl.Func10(&cl.EnqueueMapBuffer, "clEnqueueMapBuffer"),
		dl.Func6(&cl.EnqueueUnmapMemObject, "clEnqueueUnmapMemObject"),
		dl.Func7(&cl.EnqueueMigrateMemObjects, "clEnqueueMigrateMemObjects"),
		dl.Func9(&cl.EnqueueNDRangeKernel, "clEnqueueNDRangeKernel"),
		dl.Func4(&cl.EnqueueMarker, "clEnqueueMarkerWithWaitList"),
		dl.Func4(&cl.EnqueueBarrier, "clEnqueueBarrierWithWaitList"),
		dl.Func2(&cl.WaitForEvents, "clWaitForEvents"),
		dl.Func5(&cl.GetEventInfo, "clGetEventInfo"),
		dl.Func5(&cl.GetEventProfilingInfo, "clGetEventProfilingInfo"),
		dl.Func1(&cl.ReleaseEvent, "clReleaseEvent"),
		dl.Func5(&cl.CreateProgramWithSource, "clCreateProgramWithSource"),
		dl.Func7(&cl.CreateProgramWithBinary, "clCreateProgramWithBinary"),
		dl.Func4(&cl.CreateProgramWithIL, "clCreateProgramWithIL").Optional(),
		dl.Func6(&cl.BuildProgram, "clBuildProgram"),
		dl.Func5(&cl.GetProgramInfo, "clGetProgramInfo"),
		dl.Func6(&cl.GetProgramBuildInfo, "clGetProgramBuildInfo"),
		dl.Func1(&cl.ReleaseProgram, "clReleaseProgram"),
		dl.Func3(&cl.CreateKernel, "clCreateKernel"),
		dl.Func5(&cl.GetKernelInfo, "clGetKernelInfo"),
		dl.Func6(&cl.GetKernelArgInfo, "clGetKernelArgInfo"),
		dl.Func6(&cl.GetKernelWorkGroupInfo, "clGetKernelWorkGroupInfo"),
		dl.Func4(&cl.SetKernelArg, "clSetKernelArg"),
		dl.Func3(&cl.SetKernelArgSVMPointer, "clSetKernelArgSVMPointer").Optional(),
		dl.Func1(&cl.ReleaseKernel, "clReleaseKernel"),
	}
}

// bufferRegion is a cl_buffer_region.
type bufferRegion struct{ origin, size uintptr }
