package sycl

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/accel/accel/internal/dl"
)

// query reads the properties of one object, and keeps the first failure.
type query struct {
	function string
	get      func(property uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Status
	err      error
}

func queryOf[H ~uintptr](function string, get getInfo[H], object H) *query {
	return &query{function: function, get: func(property uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Status {
		return get(object, property, size, value, needed)
	}}
}

// queryIn is queryOf for the calls that take two handles.
func queryIn[A, B any](function string, get func(A, B, uint32, uintptr, unsafe.Pointer, *uintptr) Status, a A, b B) *query {
	return &query{function: function, get: func(property uint32, size uintptr, value unsafe.Pointer, needed *uintptr) Status {
		return get(a, b, property, size, value, needed)
	}}
}

// optional returns a query whose failures only give zero values.
func (q *query) optional() *query { return &query{get: q.get} }

func (q *query) read(property uint32, size uintptr, value unsafe.Pointer, needed *uintptr) {
	q.err = cmp.Or(q.err, q.get(property, size, value, needed).of(q.function))
}

func valueOf[T any](q *query, property uint32) (value T) {
	q.read(property, unsafe.Sizeof(value), unsafe.Pointer(&value), nil)
	return value
}

// listOf asks for the size first, because some properties refuse a larger buffer.
func listOf[T any](q *query, property uint32) []T {
	var size uintptr
	q.read(property, 0, nil, &size)
	list := make([]T, size/unsafe.Sizeof(*new(T)))
	if len(list) > 0 {
		q.read(property, uintptr(len(list))*unsafe.Sizeof(list[0]), unsafe.Pointer(&list[0]), nil)
	}
	return list
}

func (q *query) text(property uint32) string {
	return strings.TrimSpace(dl.GoString(listOf[byte](q, property)))
}

// enumerate counts objects and then fetches them.
func enumerate[T any](function string, get func(room uint32, objects *T, count *uint32) Status) ([]T, error) {
	var count uint32
	if err := get(0, nil, &count).of(function); err != nil || count == 0 {
		return nil, err
	}
	objects := make([]T, count)
	if err := get(count, &objects[0], nil).of(function); err != nil {
		return nil, err
	}
	return objects, nil
}
