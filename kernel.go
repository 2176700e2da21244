package accel

import "github.com/accel/accel/internal/engine"

// Kernel is an entry point of a [Program].
type Kernel engine.Kernel

// Launch submits the kernel to h, which is any handle of its device.
//
// The grid and the arguments are checked as far as the runtime describes the kernel. What the
// kernel does with its buffers is not: it must stay inside them.
func (k *Kernel) Launch(h *Handle, grid Grid, args ...Arg) error {
	return h.engine().Annotate("Launch", (*engine.Kernel)(k).Launch(h.engine(), (*engine.Grid)(&grid), args))
}

// Arg is an argument of a kernel. [Value], [Buffer.Arg] and [Buffer.ReadOnly] make one.
type Arg = engine.Arg

// Value passes a number, or a pointer-free array or struct of numbers. T must have the size of
// the kernel's parameter: C's int is an int32.
func Value[T any](value T) Arg { return engine.Value(value) }

// Arg passes the buffer to code that may read and write it.
func (b Buffer[T]) Arg() Arg { return b.view().ReadWrite() }

// ReadOnly passes the buffer to code that only reads it, which can then run beside other readers.
func (b Buffer[T]) ReadOnly() Arg { return b.view().ReadOnly() }

// Grid says how many threads a launch has, and how they are grouped.
type Grid engine.Grid

// Threads returns a grid of exactly x, x×y or x×y×z threads.
//
// Unless [Grid.Of] says otherwise, a native kernel gets the largest groups of up to 256 threads
// that divide the grid. For sizes with no such divisor, [Groups] and a bounds check are faster.
func Threads(sizes ...int) (g Grid) {
	(*engine.Grid)(&g).SetThreads(sizes...)
	return g
}

// Groups returns a grid of x, x×y or x×y×z groups, which CUDA calls blocks. It needs [Grid.Of].
func Groups(sizes ...int) (g Grid) {
	(*engine.Grid)(&g).SetGroups(sizes...)
	return g
}

// Of sets the threads along each side of a group.
func (g Grid) Of(sizes ...int) Grid {
	(*engine.Grid)(&g).SetGroupThreads(sizes...)
	return g
}

// Shared gives each group this many bytes of dynamic shared memory.
func (g Grid) Shared(bytes int) Grid {
	(*engine.Grid)(&g).SetShared(bytes)
	return g
}
