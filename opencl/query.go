package opencl

import (
	"unsafe"

	"github.com/accel/accel/internal/clquery"
)

type query = clquery.Query

func newQuery[H any](function string, get func(H, uint32, uintptr, unsafe.Pointer, *uintptr) Status, object H) *query {
	return &query{Get: func(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) error {
		return get(object, which, room, value, size).of(function)
	}}
}

// newPartQuery is for the functions that also take a device or an index.
func newPartQuery[H, P any](function string, get func(H, P, uint32, uintptr, unsafe.Pointer, *uintptr) Status, object H, part P) *query {
	return &query{Get: func(which uint32, room uintptr, value unsafe.Pointer, size *uintptr) error {
		return get(object, part, which, room, value, size).of(function)
	}}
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
