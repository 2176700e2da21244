package engine

import (
	"encoding/binary"
	"math"
	"unsafe"

	"github.com/accel/accel/driver"
)

// Arg is an argument of a kernel or of Lend: a buffer, or a copy of a value. Like a View it has
// four words, and what is not a number is in a descriptor that the usual arguments share.
type Arg struct {
	lease  *lease
	lo, hi uint64 // a buffer's offset and size, or the bytes of a small value
	*argType
}

type argType struct {
	isValue     bool
	write       bool
	size, align int    // of a value
	large       []byte // a value that does not fit in the Arg
	fault       string
}

const smallValue = 16

var (
	readOnly  = &argType{}
	readWrite = &argType{write: true}
	// smallTypes is indexed by size and alignment.
	smallTypes = func() (types [smallValue + 1][9]argType) {
		for size := range types {
			for align := range types[size] {
				types[size][align] = argType{isValue: true, size: size, align: align}
			}
		}
		return types
	}()
)

// ReadOnly passes v to code that will not write it.
func (v View) ReadOnly() Arg { return v.arg(readOnly) }

// ReadWrite passes v to code that may write it.
func (v View) ReadWrite() Arg { return v.arg(readWrite) }

func (v View) arg(t *argType) Arg {
	if v.Faulty() {
		t = &argType{fault: v.derived.fault}
	}
	return Arg{v.lease, uint64(v.offset), uint64(v.size), t}
}

func (a *Arg) region() driver.Region {
	return View{lease: a.lease, offset: int(a.lo), size: int(a.hi)}.region()
}

// Value passes a copy of value.
func Value[T any](value T) Arg {
	switch p := any(&value).(type) { // the usual arguments, without reflection
	case *int32:
		return Arg{lo: uint64(uint32(*p)), argType: &smallTypes[4][4]}
	case *float32:
		return Arg{lo: uint64(math.Float32bits(*p)), argType: &smallTypes[4][4]}
	}
	return anyValue(value)
}

func anyValue[T any](value T) Arg {
	size, err := elementSize[T]()
	if err != nil {
		return Arg{argType: &argType{fault: driver.Detail(err)}}
	}
	align := int(unsafe.Alignof(value))
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(&value)), size)
	switch {
	case size == 8:
		return Arg{lo: binary.LittleEndian.Uint64(bytes), argType: &smallTypes[size][align]}
	case size > smallValue:
		return Arg{argType: &argType{isValue: true, size: size, align: align, large: append([]byte(nil), bytes...)}}
	}
	var padded [smallValue]byte
	copy(padded[:], bytes)
	return Arg{nil, binary.LittleEndian.Uint64(padded[:]), binary.LittleEndian.Uint64(padded[8:]), &smallTypes[size][align]}
}

// value returns a value's bytes, in room if it is small.
func (a *Arg) value(room *[smallValue]byte) []byte {
	if a.large != nil {
		return a.large
	}
	binary.LittleEndian.PutUint64(room[:], a.lo)
	binary.LittleEndian.PutUint64(room[8:], a.hi)
	return room[:a.size]
}

// appendUses checks each argument, and appends its use if it is a buffer.
func appendUses(uses []use, name string, args []Arg) ([]use, error) {
	for i := range args {
		switch a := &args[i]; {
		case a.argType == nil:
			return nil, driver.ArgErrorf(itemName(name, i), "it must come from Value, Arg or ReadOnly")
		case a.fault != "":
			return nil, driver.ArgErrorf(itemName(name, i), "%s", a.fault)
		case !a.isValue:
			uses = append(uses, use{lease: a.lease, write: a.write, arg: name, index: int32(i + 1)})
		}
	}
	return uses, nil
}
