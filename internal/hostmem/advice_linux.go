package hostmem

import "golang.org/x/sys/unix"

// adviseHugePages spares large operands most of their page faults and TLB misses.
func adviseHugePages(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // only advice, which some kernels refuse
}
