//go:build !amd64 && !arm64

package cpugemm

func vectorSets() []*kernelSet { return nil }
