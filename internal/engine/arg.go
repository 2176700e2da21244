package engine

import (
	"reflect"
	"unsafe"

	"github.com/accel/accel/driver"
)

// Arg is an argument of a kernel or of Lend: a buffer, or a copy of a value.
type Arg struct {
	view  View
	kind  argKind
	align uint8
	size  uint8    // of a value that fits in small
	small [16]byte // so that numbers need no allocation
	large *[]byte
}

type argKind uint8

const (
	argUnset argKind = iota
	argReadOnly
	argReadWrite
	argValue
)

// ReadOnly passes v to code that will not write it.
func (v View) ReadOnly() Arg { return Arg{view: v, kind: argReadOnly} }

// ReadWrite passes v to code that may write it.
func (v View) ReadWrite() Arg { return Arg{view: v, kind: argReadWrite} }

// Value passes a copy of value.
func Value[T any](value T) Arg {
	t := reflect.TypeFor[T]()
	size, err := elementSize[T]()
	if err != nil {
		return View{}.faulty(driver.ArgErrorf("", "%v is not a number, or a pointer-free array or struct of numbers", t)).ReadOnly()
	}
	a := Arg{kind: argValue, align: uint8(unsafe.Alignof(value))}
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&value)), size)
	if size > len(a.small) {
		a.large = new(append([]byte(nil), bytes...))
	} else {
		a.size = uint8(copy(a.small[:], bytes))
	}
	return a
}

func (a *Arg) value() []byte {
	if a.large != nil {
		return *a.large
	}
	return a.small[:a.size]
}

// appendUses checks each argument, and appends its use if it is a buffer.
func appendUses(uses []use, name string, args []Arg) ([]use, error) {
	for i := range args {
		a := &args[i]
		u := use{lease: a.view.lease, write: a.kind == argReadWrite, arg: name, index: i + 1}
		switch {
		case a.kind == argUnset:
			return nil, driver.ArgErrorf(u.name(), "it must come from Value, ReadOnly or ReadWrite")
		case a.view.fault != nil:
			return nil, a.view.Check(u.name())
		case a.kind != argValue:
			uses = append(uses, u)
		}
	}
	return uses, nil
}
