package cpugemm

import "golang.org/x/sys/cpu"

func vectorSets() []*kernelSet {
	// Every processor that has these also has F16C.
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := kernelSet{
		name:      "AVX2",
		stripRows: 6, panelBytes: 64,
		packedBytes: min(max(level2KiB(), 256), 2048) << 10 / 2,
		multiply32:  multiplyFloat32AVX2, multiply64: multiplyFloat64AVX2,
		dot32: dotFloat32AVX2, dot64: dotFloat64AVX2,
		sweepers: assemblySweepers,
		packers:  assemblyPackers(32), toFloat16: vectorPacker{lanes: 8, copies: copyToFloat16},
	}
	if !cpu.X86.HasAVX512F {
		return []*kernelSet{&avx2}
	}
	avx512 := avx2 // packing and dot products are bound by memory, and gain nothing from wider vectors
	avx512.name, avx512.panelBytes = "AVX-512", 256
	avx512.packedBytes = max(avx2.packedBytes, 512<<10)
	avx512.multiply32, avx512.multiply64 = multiplyFloat32AVX512, multiplyFloat64AVX512
	return []*kernelSet{&avx512, &avx2}
}

// level2KiB returns the size of a core's second cache, as the processor reports it.
func level2KiB() int

func dotFloat32AVX2(d *dots)
func dotFloat64AVX2(d *dots)
func multiplyFloat32AVX2(s *strip)
func multiplyFloat64AVX2(s *strip)
func multiplyFloat32AVX512(s *strip)
func multiplyFloat64AVX512(s *strip)
