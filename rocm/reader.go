package rocm

import "encoding/binary"

// reader takes apart bytes that may be damaged. After a failure it gives only zero values.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) take(size uint64) (taken []byte) {
	if r.failed = r.failed || size > uint64(len(r.rest)); !r.failed {
		taken, r.rest = r.rest[:size], r.rest[size:]
	}
	return taken
}

// number reads an unsigned integer of 1, 2, 4 or 8 bytes.
func (r *reader) number(order binary.ByteOrder, size uint64) uint64 {
	switch field := r.take(size); len(field) {
	case 1:
		return uint64(field[0])
	case 2:
		return uint64(order.Uint16(field))
	case 4:
		return uint64(order.Uint32(field))
	case 8:
		return order.Uint64(field)
	}
	return 0
}

type object = map[string]any

const maxNesting = 16

// value reads MessagePack: an object, a []any, a string or a uint64. Other scalars give nil.
func (r *reader) value(depth int) any {
	r.failed = r.failed || depth == 0
	tag := r.number(binary.BigEndian, 1)
	// Most kinds come in several widths, with consecutive tags.
	wide := func(firstTag, firstSize uint64) uint64 { return r.number(binary.BigEndian, firstSize<<(tag-firstTag)) }
	switch {
	case tag < 0x80:
		return tag
	case tag < 0x90:
		return r.object(tag-0x80, depth)
	case tag < 0xa0:
		return r.array(tag-0x90, depth)
	case tag < 0xc0:
		return string(r.take(tag - 0xa0))
	case tag == 0xc0, tag == 0xc2, tag == 0xc3, tag >= 0xe0: // nil, the booleans, small negative numbers
	case 0xc4 <= tag && tag <= 0xc6: // binary data
		r.take(wide(0xc4, 1))
	case tag == 0xca, tag == 0xcb: // floats
		wide(0xca, 4)
	case 0xcc <= tag && tag <= 0xcf:
		return wide(0xcc, 1)
	case 0xd0 <= tag && tag <= 0xd3: // signed numbers
		wide(0xd0, 1)
	case 0xd9 <= tag && tag <= 0xdb:
		return string(r.take(wide(0xd9, 1)))
	case tag == 0xdc, tag == 0xdd:
		return r.array(wide(0xdc, 2), depth)
	case tag == 0xde, tag == 0xdf:
		return r.object(wide(0xde, 2), depth)
	default:
		r.failed = true
	}
	return nil
}

func (r *reader) array(count uint64, depth int) (items []any) {
	for ; count > 0 && !r.failed; count-- {
		items = append(items, r.value(depth-1))
	}
	return items
}

func (r *reader) object(count uint64, depth int) object {
	members := object{}
	for ; count > 0 && !r.failed; count-- {
		key, _ := r.value(depth - 1).(string)
		members[key] = r.value(depth - 1)
	}
	return members
}
