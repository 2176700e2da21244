package accel

import (
	"context"
	"io"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// Buffer is memory on a device, or a view of part of it. Like a slice, it is a small value whose
// copies refer to the same memory. The zero Buffer is empty.
//
// T is a number, or a pointer-free array or struct of numbers. A buffer lives until it is freed,
// its device's last handle closes, or nothing refers to it any more.
//
// Methods that move Go memory wait for the work that they conflict with and have finished with
// that memory when they return.
type Buffer[T any] engine.Buffer[T]

func bufferOf[T any](v engine.View) Buffer[T] { return Buffer[T](engine.Typed[T](v)) }

func (b Buffer[T]) view() engine.View { return engine.Buffer[T](b).View() }

// Alloc returns a buffer of n zeroed elements.
func Alloc[T any](h *Handle, n int) (Buffer[T], error) {
	v, err := engine.Alloc[T](h.engine(), n, true)
	return bufferOf[T](v), h.engine().Annotate("Alloc", err)
}

// AllocUnzeroed is Alloc for a buffer that will be written before it is read. It may hold what
// any earlier buffer of the process held.
func AllocUnzeroed[T any](h *Handle, n int) (Buffer[T], error) {
	v, err := engine.Alloc[T](h.engine(), n, false)
	return bufferOf[T](v), h.engine().Annotate("AllocUnzeroed", err)
}

// Upload returns a new buffer that holds a copy of src.
func Upload[T any](h *Handle, src []T) (Buffer[T], error) {
	v, err := engine.Upload(h.engine(), src)
	return bufferOf[T](v), h.engine().Annotate("Upload", err)
}

// Len returns the number of elements.
func (b Buffer[T]) Len() int { return engine.Buffer[T](b).Len() }

// Slice returns a view of elements lo to hi. Bad bounds are reported where the view is used.
func (b Buffer[T]) Slice(lo, hi int) Buffer[T] { return bufferOf[T](engine.Buffer[T](b).Slice(lo, hi)) }

// Reinterpret returns a view of b's bytes as elements of type U. A size or an alignment that
// does not suit U is reported where the view is used.
func Reinterpret[U, T any](b Buffer[T]) Buffer[U] {
	return bufferOf[U](engine.Reinterpret[U](b.view()))
}

func (b Buffer[T]) checkLength(arg string, n int) error {
	if err := b.view().Check("buffer"); err != nil || n == b.Len() {
		return err
	}
	return driver.ArgErrorf(arg, "it has %d elements, and the buffer has %d", n, b.Len())
}

// CopyFrom copies src, which must have the buffer's length, to the device.
func (b Buffer[T]) CopyFrom(src []T) error {
	err := b.checkLength("src", len(src))
	if err == nil {
		err = b.view().Write(engine.Bytes(src))
	}
	return b.view().Annotate("CopyFrom", err)
}

// CopyTo copies the buffer to dst, which must have its length.
func (b Buffer[T]) CopyTo(dst []T) error { return b.read(context.Background(), "CopyTo", dst) }

// CopyToContext is CopyTo with a wait that ctx can end. Nothing is written to dst after it returns.
func (b Buffer[T]) CopyToContext(ctx context.Context, dst []T) error {
	return b.read(ctx, "CopyToContext", dst)
}

// Download returns a copy of the buffer.
func (b Buffer[T]) Download() ([]T, error) {
	// A buffer on a device can be larger than the host's memory, and make would end the process.
	if err := b.view().CheckDownload(); err != nil {
		return nil, b.view().Annotate("Download", err)
	}
	dst := make([]T, b.Len())
	if err := b.read(context.Background(), "Download", dst); err != nil {
		return nil, err
	}
	return dst, nil
}

func (b Buffer[T]) read(ctx context.Context, op string, dst []T) error {
	err := b.checkLength("dst", len(dst))
	if err == nil {
		err = b.view().Read(ctx, engine.Bytes(dst))
	}
	return b.view().Annotate(op, err)
}

// FillFrom fills the buffer from r, in the host's byte order, a few megabytes at a time. It reads
// no more than the buffer holds. If r ends or fails sooner, what it gave has been written, and
// the error wraps io.ErrUnexpectedEOF or r's own.
func (b Buffer[T]) FillFrom(r io.Reader) error {
	return b.view().Annotate("FillFrom", b.view().FillFrom(r))
}

// WriteTo writes the buffer's bytes to w, a few megabytes at a time.
func (b Buffer[T]) WriteTo(w io.Writer) (int64, error) {
	n, err := b.view().WriteTo(w)
	return n, b.view().Annotate("WriteTo", err)
}

// Free returns the memory to the pool without waiting for the device; work that uses it still
// finishes first. It is refused on a view, and harmless the second time.
func (b Buffer[T]) Free() error { return b.view().Annotate("Free", b.view().Free()) }

// Copy copies src to dst, which must have its length and not overlap it.
//
// One of the two may be on another device, of any back end. That copy goes through the host,
// has finished when Copy returns, and cannot be recorded.
func Copy[T any](h *Handle, dst, src Buffer[T]) error {
	return h.engine().Annotate("Copy", h.engine().Copy(dst.view(), src.view(), engine.SizeOf[T](), true))
}

// Memset sets every byte of dst to value.
func Memset[T any](h *Handle, dst Buffer[T], value byte) error {
	return h.engine().Annotate("Memset", h.engine().Fill(dst.view(), value))
}
