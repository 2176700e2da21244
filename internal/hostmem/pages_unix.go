//go:build unix

package hostmem

import "golang.org/x/sys/unix"

const canMap = true

// mapPages returns a new mapping and the size bytes of it that are to be used.
func mapPages(size int) (mapping, bytes []byte, err error) {
	const hugePage = 2 << 20
	alignment := Alignment
	if size >= hugePage {
		alignment = hugePage
	}
	mapping, err = unix.Mmap(-1, 0, size+alignment, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	bytes = alignWithin(mapping, size, uintptr(alignment))
	adviseHugePages(bytes[:size&^(hugePage-1)]) // a last, partial one would exceed the reservation
	return mapping, bytes, nil
}

func unmapPages(mapping []byte) error { return unix.Munmap(mapping) }
