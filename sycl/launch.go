package sycl

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/accel/accel/driver"
)

// launch is heap memory for what the runtime is shown, so that a launch allocates nothing.
type launch struct {
	offset, threads, group [3]uintptr
	args                   []argument // one for each of the kernel's parameters
}

func newLaunch(params int) launch {
	l := launch{args: make([]argument, params)}
	for i := range l.args {
		l.args[i] = argument{structure: structureArgument, index: uint32(i)}
	}
	return l
}

func (a *argument) fill(kind uint32, size int, address uintptr) {
	a.kind, a.size, a.value.address = kind, uintptr(size), address
}

func (q *queue) Launch(launched driver.Kernel, l *driver.Launch) error {
	k := launched.(*kernel)
	k.mu.Lock()
	defer k.mu.Unlock()
	next := &k.next
	for i, groups := range l.Groups {
		next.group[i] = uintptr(l.GroupThreads[i])
		next.threads[i] = uintptr(groups) * next.group[i]
	}
	for i := range l.Args {
		if arg, passed := &l.Args[i], &next.args[k.signature.Position(i)]; arg.Value != nil {
			passed.fill(argValue, len(arg.Value), uintptr(unsafe.Pointer(unsafe.SliceData(arg.Value))))
		} else {
			passed.fill(argPointer, int(unsafe.Sizeof(Pointer(0))), uintptr(address(arg.Region)))
		}
	}
	if local := k.signature.Local; local >= 0 {
		next.args[local].fill(argLocal, max(l.SharedMemory, 1), 0) // a size of 0 is refused
	}
	err := loadedABI.launch(q.handle, k)
	runtime.KeepAlive(l) // it holds the values
	return err
}

// setArgs is for the ABIs whose launch call takes no arguments itself.
func (k *kernel) setArgs() error {
	for i := range k.signature.Params {
		var status Status
		function := "urKernelSetArgPointer"
		if a := &k.next.args[k.signature.Position(i)]; a.kind == argPointer {
			status = varying.KernelSetArgPointer(k.handle, a.index, 0, a.value.address)
		} else {
			function, status = "urKernelSetArgValue", varying.KernelSetArgValue(k.handle, a.index, a.size, 0, a.value.address)
		}
		if status != 0 {
			failure := status.blaming(driver.ErrInvalidArgument, function)
			failure.Arg = fmt.Sprintf("args[%d]", i)
			return failure
		}
	}
	if local := k.signature.Local; local >= 0 {
		return varying.KernelSetArgLocal(k.handle, uint32(local), k.next.args[local].size, 0).of("urKernelSetArgLocal")
	}
	return nil
}
