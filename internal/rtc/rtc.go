// Package rtc drives the run-time compilers that have NVRTC's shape: hiprtc, aclrtc and CNRTC too.
package rtc

import (
	"cmp"
	"errors"
	"runtime"
	"strings"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

type handle uintptr

type size interface{ uint32 | uintptr }

// Compiler holds a library's functions under NVRTC's names.
type Compiler[Status ~int32, Size size] struct {
	CreateProgram  func(program *handle, source, name *byte, headers int32, texts, names **byte) Status
	CompileProgram func(program handle, count int32, options **byte) Status
	DestroyProgram func(*handle) Status
	Log            Output[Status, Size]
	// Err translates the status of the function with the given name.
	Err func(function string, status Status) error
	// Nameless is set where a source's name must be null.
	Nameless bool
}

// Output is a pair of functions that fetch one of a compiler's products.
type Output[Status ~int32, Size size] struct {
	Name string
	Size func(handle, *Size) Status
	Get  func(handle, *byte) Status
}

// Compile compiles source, whose options are complete, and returns the given product.
func (c *Compiler[Status, Size]) Compile(source driver.Source, product *Output[Status, Size]) (image []byte, err error) {
	defer dl.KeepSignals()()
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinned := func(s string) *byte { // not every library promises to copy it
		pointer := dl.CString(s)
		pinner.Pin(pointer)
		return pointer
	}
	var name *byte
	if !c.Nameless {
		name = pinned(source.Name)
	}
	var p handle
	if err := c.Err("CreateProgram", c.CreateProgram(&p, pinned(source.Text), name, 0, nil, nil)); err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, c.Err("DestroyProgram", c.DestroyProgram(&p))) }()

	options := make([]*byte, len(source.Options))
	for i, option := range source.Options {
		options[i] = pinned(option)
	}
	err = c.Err("CompileProgram", c.CompileProgram(p, int32(len(options)), unsafe.SliceData(options)))
	if failure, ok := errors.AsType[*driver.Error](err); ok {
		log, _ := c.fetch(p, &c.Log) // the failure is worth reporting without it
		if failure.Log = dl.GoString(log); strings.Contains(failure.Log, "\uFEFF") {
			// The log quotes the mark, which no terminal shows.
			failure.Text = "the compiler may not accept a byte-order mark in an included file; save the file that its log names without one"
		}
		return nil, failure
	}
	return c.fetch(p, product)
}

func (c *Compiler[Status, Size]) fetch(p handle, output *Output[Status, Size]) ([]byte, error) {
	var size Size
	if err := c.Err("Get"+output.Name+"Size", output.Size(p, &size)); err != nil {
		return nil, err
	}
	if size == 0 {
		return nil, driver.Errorf(driver.ErrCompile, "with these options the compiler produces no %s", output.Name)
	}
	data := make([]byte, int(size)+1) // for a NUL that the size may not count
	return data[:size], c.Err("Get"+output.Name, output.Get(p, &data[0]))
}
