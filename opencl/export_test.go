package opencl

import "unsafe"

// FailWork makes every event, once it has really completed, report that its work ended with status.
func FailWork(status Status) (restore func()) {
	actual := cl.GetEventInfo
	cl.GetEventInfo = func(e eventHandle, _ uint32, _ uintptr, value unsafe.Pointer, _ *uintptr) Status {
		*(*Status)(value) = status
		return cl.WaitForEvents(1, &e)
	}
	return func() { cl.GetEventInfo = actual }
}
