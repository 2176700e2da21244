package clsource

import (
	"encoding/binary"

	"github.com/accel/accel/driver"
)

const (
	spirvMagic       = 0x07230203
	spirvHeaderWords = 5

	opEntryPoint  = 15
	opFunction    = 54
	opFunctionEnd = 56
	opCall        = 57

	executionModelKernel = 6
)

// IsSPIRV reports whether image starts as a SPIR-V module does.
func IsSPIRV(image []byte) bool {
	return len(image) >= 4 && binary.LittleEndian.Uint32(image) == spirvMagic
}

// CheckSPIRV gives ErrCompile for a module that has been cut short, or is a graphics shader:
// runtimes' readers exit on those. It does not validate the instructions.
func CheckSPIRV(module []byte) error {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(module[4*i:]) }
	damaged := driver.Errorf(driver.ErrCompile, "the SPIR-V module is truncated or damaged")
	var (
		words   = len(module) / 4
		defined = map[uint32]bool{}
		needed  []uint32
		opcode  uint32
	)
	for at := spirvHeaderWords; at < words; {
		size := int(word(at) >> 16)
		if opcode = word(at) & 0xffff; size == 0 || size > words-at {
			return damaged
		}
		switch {
		case size < 4:
		case opcode == opEntryPoint && word(at+1) != executionModelKernel:
			return driver.Errorf(driver.ErrCompile, "the SPIR-V module holds a shader, not an OpenCL kernel")
		case opcode == opEntryPoint:
			needed = append(needed, word(at+2))
		case opcode == opCall:
			needed = append(needed, word(at+3))
		case opcode == opFunction:
			defined[word(at+2)] = true
		}
		at += size
	}
	if len(module)%4 != 0 || opcode != opFunctionEnd {
		return damaged
	}
	for _, function := range needed {
		if !defined[function] {
			return damaged
		}
	}
	return nil
}
