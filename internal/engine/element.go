package engine

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/accel/accel/driver"
)

// plainTypes caches isPlain for arrays and structs.
var plainTypes sync.Map

// elementSize returns the size of T, if T means the same in a device's memory as in Go's.
func elementSize[T any]() (int, error) {
	t := reflect.TypeFor[T]()
	plain := isNumber(t.Kind())
	if !plain {
		known, ok := plainTypes.Load(t)
		if !ok {
			known = t.Size() > 0 && isPlain(t)
			plainTypes.Store(t, known)
		}
		plain = known.(bool)
	}
	if !plain {
		return 0, driver.ArgErrorf("T", "%v is not a number, or a pointer-free array or struct of numbers", t)
	}
	return int(t.Size()), nil
}

func isNumber(kind reflect.Kind) bool { return reflect.Bool <= kind && kind <= reflect.Complex128 }

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	}
	return isNumber(t.Kind())
}

// SizeOf returns the size of T in bytes.
func SizeOf[T any]() int {
	var element *T
	return int(unsafe.Sizeof(*element))
}

// Bytes returns the memory of s.
func Bytes[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// Elements is the inverse of Bytes, for memory that is aligned for T.
func Elements[T any](memory []byte) []T {
	if len(memory) == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[0])), len(memory)/SizeOf[T]())
}
