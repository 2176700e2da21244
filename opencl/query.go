package opencl

import (
	"strings"
	"unsafe"

	"github.com/accel/accel/internal/dl"
)

// query asks one object about itself through one of the clGet…Info functions, and keeps the first
// failure.
type query struct {
	function string
	get      func(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status
	err      error
}

func newQuery[H any](function string, get func(H, uint32, uintptr, unsafe.Pointer, *uintptr) Status, object H) *query {
	return &query{function: function, get: func(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status {
		return get(object, which, room, value, size)
	}}
}

// newPartQuery is for the functions that also take a device or an index.
func newPartQuery[H, P any](function string, get func(H, P, uint32, uintptr, unsafe.Pointer, *uintptr) Status, object H, part P) *query {
	return &query{function: function, get: func(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) Status {
		return get(object, part, which, room, value, size)
	}}
}

// optional returns a query of the same object whose failures give zero values and are forgotten.
func (q *query) optional() *query { return &query{function: q.function, get: q.get} }

func (q *query) ask(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) bool {
	status := q.get(which, room, value, size)
	if q.err == nil {
		q.err = status.of(q.function)
	}
	return status == 0
}

func valueOf[T any](q *query, which uint32) (value T) {
	q.ask(which, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
	return value
}

func (q *query) number(which uint32) int { return int(valueOf[uint32](q, which)) }

func (q *query) text(which uint32) string {
	var size uintptr
	if !q.ask(which, 0, nil, &size) || size == 0 {
		return ""
	}
	buffer := make([]byte, size)
	q.ask(which, size, unsafe.Pointer(&buffer[0]), nil)
	return strings.TrimSpace(dl.GoString(buffer))
}

// list calls a clGet…IDs function, first for the count.
func list[T any](get func(room uint32, items *T, count *uint32) Status) ([]T, Status) {
	var count uint32
	if status := get(0, nil, &count); status != 0 || count == 0 {
		return nil, status
	}
	items := make([]T, count)
	return items, get(count, &items[0], nil)
}
