package accel

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// Source is a program in a device's Language: its Text, a Name for the compiler's messages, and
// the compiler's Options.
type Source = driver.Source

// Program is native code that has been loaded on a device.
type Program engine.Program

// Compile compiles source for the handle's device, through a disk cache. A failure is ErrCompile
// with the build log, and a device without a compiler gives ErrUnsupported.
func Compile(h *Handle, source Source) (*Program, error) {
	p, err := h.engine().Compile(source)
	return (*Program)(p), h.engine().Annotate("Compile", err)
}

// Load loads precompiled code: what [Program.Image] returned, a CUDA cubin, fat binary or PTX, a HIP
// code object or bundle, or SPIR-V. Code that was cut short is refused, but runtimes trust the rest
// of it, so load only what you would run.
func Load(h *Handle, image []byte) (*Program, error) {
	p, err := h.engine().Load(image)
	return (*Program)(p), h.engine().Annotate("Load", err)
}

// Image returns the compiled code, which [Load] takes on a device of the same architecture.
func (p *Program) Image() []byte { return (*engine.Program)(p).Image() }

// Kernel returns the entry point with the given name.
func (p *Program) Kernel(name string) (*Kernel, error) {
	k, err := (*engine.Program)(p).Kernel(name)
	return (*Kernel)(k), err
}

// Close releases the program and its kernels. Launches that have been submitted still run.
func (p *Program) Close() error { return (*engine.Program)(p).Close() }
