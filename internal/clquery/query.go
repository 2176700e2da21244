// Package clquery reads properties through OpenCL's clGet…Info functions and their twins in the
// Unified Runtime.
package clquery

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// Query asks one object about itself.
type Query struct {
	Get func(property uint32, room uintptr, value unsafe.Pointer, size *uintptr) error
	Err error // the first failure
}

// Optional returns a query of the same object whose failures give zero values and are forgotten.
func (q *Query) Optional() *Query { return &Query{Get: q.Get} }

// Ask calls Get, and reports whether it succeeded.
func (q *Query) Ask(property uint32, room uintptr, value unsafe.Pointer, size *uintptr) bool {
	err := q.Get(property, room, value, size)
	q.Err = cmp.Or(q.Err, err)
	return err == nil
}

// Value reads a property of a fixed size.
func Value[T any](q *Query, property uint32) (value T) {
	q.Ask(property, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
	return value
}

// List asks for the size first, because some properties refuse a larger buffer.
func List[T any](q *Query, property uint32) []T {
	var size uintptr
	element := unsafe.Sizeof(*new(T))
	if !q.Ask(property, 0, nil, &size) || size < element {
		return nil
	}
	list := make([]T, size/element)
	q.Ask(property, uintptr(len(list))*element, unsafe.Pointer(&list[0]), nil)
	return list
}

// Number reads a 32-bit property.
func (q *Query) Number(property uint32) int { return int(Value[uint32](q, property)) }

// Text reads a string.
func (q *Query) Text(property uint32) string {
	return strings.TrimSpace(dl.GoString(List[byte](q, property)))
}

// KernelNames reads a program's list. Some runtimes fail when it is empty, so that is no failure.
func (q *Query) KernelNames(property uint32) []string {
	return strings.FieldsFunc(q.Optional().Text(property), func(r rune) bool { return r == ';' })
}

// Binary reads the code of a program that was built for one device.
func (q *Query) Binary(sizes, binaries uint32) ([]byte, error) {
	size := Value[uintptr](q, sizes)
	if size == 0 {
		return nil, cmp.Or(q.Err, error(driver.Errorf(driver.ErrCompile, "the compiler made no code")))
	}
	code := make([]byte, size)
	start := &code[0]
	q.Ask(binaries, unsafe.Sizeof(start), unsafe.Pointer(&start), nil)
	return code, q.Err
}
