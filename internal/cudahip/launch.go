package cudahip

import (
	"encoding/binary"
	"unsafe"

	"github.com/accel/accel/driver"
)

// paramBuffer holds a launch's arguments as one block. Unlike an array of pointers, a block
// tells the runtime its size, so that it never reads arguments that were not given.
// It lives in a queue, on the heap, where the addresses in extra stay valid.
type paramBuffer struct {
	block []byte
	size  uintptr
	extra [5]uintptr
	end   uintptr // the marker that ends extra
}

// pack returns the launch's extra argument. Without offsets it aligns as C would.
func (p *paramBuffer) pack(args []driver.Arg, offsets []int) *uintptr {
	if len(args) == 0 {
		return nil
	}
	const pointerSize = int(unsafe.Sizeof(DevicePtr(0)))
	end := 0
	for i := range args {
		arg := &args[i]
		size, align := len(arg.Value), arg.Align
		if arg.Value == nil {
			size, align = pointerSize, pointerSize
		}
		start := (end + align - 1) &^ (align - 1)
		if offsets != nil {
			start = offsets[i]
		}
		if end = start + size; end > len(p.block) {
			p.grow(end)
		}
		if arg.Value == nil {
			binary.NativeEndian.PutUint64(p.block[start:], uint64(Address(arg.Region)))
		} else {
			copy(p.block[start:], arg.Value)
		}
	}
	p.size = uintptr(end)
	return &p.extra[0]
}

func (p *paramBuffer) grow(size int) {
	p.block = append(p.block, make([]byte, max(size, 256))...)
	p.extra = [...]uintptr{
		LaunchParamBufferPointer, uintptr(unsafe.Pointer(&p.block[0])),
		LaunchParamBufferSize, uintptr(unsafe.Pointer(&p.size)),
		p.end,
	}
}

func (q *queue) Launch(which driver.Kernel, l *driver.Launch) error {
	k := which.(*kernel)
	extra := q.params.pack(l.Args, k.offsets)
	return q.c.callOnStream("LaunchKernel", func() Result {
		return q.c.api.LaunchKernel(k.function,
			uint32(l.Groups[0]), uint32(l.Groups[1]), uint32(l.Groups[2]),
			uint32(l.GroupThreads[0]), uint32(l.GroupThreads[1]), uint32(l.GroupThreads[2]),
			uint32(l.SharedMemory), q.stream, nil, extra)
	})
}
