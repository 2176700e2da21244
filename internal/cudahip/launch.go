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
}

// pack returns the launch's extra argument. Without offsets it aligns as C would.
func (p *paramBuffer) pack(args []driver.Arg, offsets []int) *uintptr {
	if len(args) == 0 {
		return nil
	}
	block := p.block[:0]
	for i := range args {
		arg := &args[i]
		align := arg.Align
		if arg.Value == nil {
			align = int(unsafe.Sizeof(DevicePtr(0)))
		}
		offset := (len(block) + align - 1) &^ (align - 1)
		if offsets != nil {
			offset = offsets[i]
		}
		for len(block) < offset {
			block = append(block, 0)
		}
		if arg.Value == nil {
			block = binary.NativeEndian.AppendUint64(block, uint64(Address(arg.Region)))
		} else {
			block = append(block, arg.Value...)
		}
	}
	p.block, p.size = block, uintptr(len(block))
	p.extra = [...]uintptr{
		LaunchParamBufferPointer, uintptr(unsafe.Pointer(&block[0])),
		LaunchParamBufferSize, uintptr(unsafe.Pointer(&p.size)),
		LaunchParamEnd,
	}
	return &p.extra[0]
}

func (q *queue) Launch(which driver.Kernel, l *driver.Launch) error {
	k := which.(*kernel)
	extra := q.params.pack(l.Args, k.offsets)
	return q.c.call("LaunchKernel", func() Result {
		return q.c.api.LaunchKernel(k.function,
			uint32(l.Groups[0]), uint32(l.Groups[1]), uint32(l.Groups[2]),
			uint32(l.GroupThreads[0]), uint32(l.GroupThreads[1]), uint32(l.GroupThreads[2]),
			uint32(l.SharedMemory), q.stream, nil, extra)
	})
}
