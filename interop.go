package accel

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
)

// Lend calls f with the vendor's own context, queue and memory, so that other libraries can work
// on the handle. N is the back end's type for them, such as cuda.Native or cpu.Native; another
// back end's gives ErrUnsupported.
//
// buffers declares what f reads and writes, through [Buffer.ReadOnly] and [Buffer.Arg]. Work that
// f puts on the lent queue is then ordered like any other. f must not keep what it is lent, or
// close the device's last handle.
func Lend[N driver.Native](h *Handle, f func(N) error, buffers ...Arg) error {
	if f == nil {
		return h.engine().Annotate("Lend", driver.ArgErrorf("f", "it must not be nil"))
	}
	return h.engine().Annotate("Lend", h.engine().Lend(buffers, func(lent driver.Native) error {
		native, ok := lent.(N)
		if !ok {
			return driver.Errorf(ErrUnsupported, "the device lends a %T, not a %T", lent, native)
		}
		return f(native)
	}))
}

// Wrap returns a buffer of n elements in memory that other code owns, such as a cuda.DevicePtr
// or cpu.Bytes. Free ends the buffer and leaves the memory alone.
//
// Only work that uses this buffer or its views is ordered. The owner must finish its own work
// first, and must Sync the handles that used the buffer before it reads or frees the memory.
func Wrap[T any](h *Handle, memory driver.Foreign, n int) (Buffer[T], error) {
	v, err := engine.Wrap[T](h.engine(), memory, n)
	return bufferOf[T](v), h.engine().Annotate("Wrap", err)
}
