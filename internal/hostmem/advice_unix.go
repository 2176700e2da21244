//go:build unix && !linux

package hostmem

func adviseHugePages([]byte) {}
