package accel

import (
	"context"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// HostBuffer is pinned host memory, which a device copies at full speed while the program goes on.
// It belongs to a device and follows the same rules of order and lifetime as a [Buffer].
type HostBuffer[T any] struct{ memory Buffer[T] }

// AllocHost returns a host buffer of n zeroed elements.
func AllocHost[T any](h *Handle, n int) (HostBuffer[T], error) {
	v, err := engine.AllocHost[T](h.engine(), n)
	return HostBuffer[T]{bufferOf[T](v)}, h.engine().Annotate("AllocHost", err)
}

// Len returns the number of elements.
func (b HostBuffer[T]) Len() int { return b.memory.Len() }

// Slice returns a view of elements lo to hi. Bad bounds are reported where the view is used.
func (b HostBuffer[T]) Slice(lo, hi int) HostBuffer[T] { return HostBuffer[T]{b.memory.Slice(lo, hi)} }

// Free is [Buffer.Free].
func (b HostBuffer[T]) Free() error { return b.memory.Free() }

// Access waits for the copies that use the buffer, and lends its memory to f to read and write.
// f must not keep the slice, or close the device's last handle.
func (b HostBuffer[T]) Access(ctx context.Context, f func([]T) error) error {
	v := b.memory.view()
	if f == nil {
		return v.Annotate("Access", driver.ArgErrorf("f", "it must not be nil"))
	}
	return v.Annotate("Access", v.Access(ctx, func(memory []byte) error { return f(engine.Elements[T](memory)) }))
}

// CopyToDevice submits a copy of src to dst, and returns without waiting for it.
func CopyToDevice[T any](h *Handle, dst Buffer[T], src HostBuffer[T]) error {
	return h.engine().Annotate("CopyToDevice", h.engine().Copy(dst.view(), src.memory.view(), engine.SizeOf[T](), false))
}

// CopyToHost submits a copy of src to dst, and returns without waiting for it.
func CopyToHost[T any](h *Handle, dst HostBuffer[T], src Buffer[T]) error {
	return h.engine().Annotate("CopyToHost", h.engine().Copy(dst.memory.view(), src.view(), engine.SizeOf[T](), false))
}
