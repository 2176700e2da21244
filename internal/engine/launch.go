package engine

import (
	"slices"

	"github.com/accel/accel/driver"
)

// launchScratch is a queue's heap memory for what a driver is shown, so that a launch allocates
// nothing and its caller's arguments stay on the stack.
type launchScratch struct {
	launch driver.Launch
	values []byte
}

// set copies a launch's shape and arguments in.
func (s *launchScratch) set(shape *driver.Launch, args []Arg) *driver.Launch {
	passed, values := slices.Grow(s.launch.Args[:0], len(args))[:len(args)], s.values[:0]
	for i := range args {
		a := &args[i]
		if a.kind != argValue {
			passed[i] = driver.Arg{Region: a.view.region()}
			continue
		}
		start := len(values)
		values = append(values, a.value()...)
		passed[i] = driver.Arg{Value: values[start:], Align: int(a.align)}
	}
	s.values = values
	s.launch = driver.Launch{Groups: shape.Groups, GroupThreads: shape.GroupThreads, SharedMemory: shape.SharedMemory, Args: passed}
	return &s.launch
}

type launchCommand struct {
	kernel driver.Kernel
	launch *driver.Launch
}

func (c launchCommand) run(q *queue) error {
	return q.driver.(driver.Launcher).Launch(c.kernel, c.launch)
}

// Launch runs the kernel on h.
func (k *Kernel) Launch(h *Handle, grid *Grid, args []Arg) error {
	if !h.valid() {
		return errNoHandle
	}
	if k == nil || k.lease == nil {
		return driver.ArgErrorf("kernel", "it must come from Program.Kernel")
	}
	var room [12]use
	uses, err := appendUses(append(room[:0], use{lease: k.lease, arg: "kernel"}), "args", args)
	if err != nil {
		return err
	}
	if err := k.checkParams(args); err != nil {
		return err
	}
	var shape driver.Launch
	nonEmpty, err := grid.resolve(&shape, &k.lease.d.Info.Limits, &k.info)
	switch {
	case err != nil:
		return err
	case !nonEmpty:
		return h.admit(uses...)
	case h.tape != nil:
		return h.record(launchCommand{k.driver, new(launchScratch).set(&shape, args)}, uses)
	}
	return h.run(uses, func() error { return launchCommand{k.driver, h.q.scratch.set(&shape, args)}.run(h.q) })
}

func (k *Kernel) checkParams(args []Arg) error {
	params := k.info.Params
	if params == nil {
		return nil
	}
	if len(args) != len(params) {
		return driver.ArgErrorf("args", "%s takes %d arguments, not %d", k.name, len(params), len(args))
	}
	for i, param := range params {
		name := use{arg: "args", index: i + 1}
		switch a := &args[i]; {
		case a.kind != argValue && param.Kind == driver.ParamValue:
			return driver.ArgErrorf(name.name(), "it is a buffer, and %s takes a value there", k.name)
		case a.kind == argValue && param.Kind == driver.ParamBuffer:
			return driver.ArgErrorf(name.name(), "it is a value, and %s takes a buffer there", k.name)
		case a.kind == argValue && param.Size != 0 && param.Size != len(a.value()):
			return driver.ArgErrorf(name.name(), "it has %d bytes, and %s takes %d there", len(a.value()), k.name, param.Size)
		}
	}
	return nil
}
