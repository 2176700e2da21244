package main

import (
	"bytes"
	"fmt"
)

const neonBytes = 16

// arm is a file of arm64 assembly being written. R0 holds the address of a function's argument.
type arm struct{ *bytes.Buffer }

func arm64File(write func(arm)) []byte {
	a := arm{bytes.NewBufferString(header + "\n#include \"go_asm.h\"\n#include \"textflag.h\"\n")}
	write(a)
	return a.Bytes()
}

func (a arm) function(name, param, structName string) {
	fmt.Fprintf(a, "\n// func %s(%s *%s)\nTEXT ·%[1]s(SB), NOSPLIT, $0-8\n", name, param, structName)
	a.op("MOVD %s+0(FP), R0", param)
}

func (a arm) op(format string, operands ...any) { fmt.Fprintf(a, "\t"+format+"\n", operands...) }
func (a arm) label(name string)                 { fmt.Fprintf(a, "\n%s:\n", name) }
func (a arm) field(name, dst string)            { a.op("MOVD %s(R0), %s", name, dst) }

// An encoding is an instruction that Go's assembler lacks, with its registers left as zero.
type encoding struct {
	bits uint32
	text string // in Arm's syntax, taking the destination and then the sources
}

var (
	fmlaByElement = map[int]encoding{
		4: {0x4f801000, "fmla v%d.4s, v%d.4s, v%d.s[0]"},
		8: {0x4fc01000, "fmla v%d.2d, v%d.2d, v%d.d[0]"},
	}
	fmulByElement = map[int]encoding{
		4: {0x4f809000, "fmul v%d.4s, v%d.4s, v%d.s[0]"},
		8: {0x4fc09000, "fmul v%d.2d, v%d.2d, v%d.d[0]"},
	}
	fcvtl      = encoding{0x0e217800, "fcvtl v%d.4s, v%d.4h"}
	fcvtn      = encoding{0x0e216800, "fcvtn v%d.4h, v%d.4s"}
	shll       = encoding{0x2e613800, "shll v%d.4s, v%d.4h, #16"}
	sxtlBytes  = encoding{0x0f08a400, "sxtl v%d.8h, v%d.8b"}
	sxtlHalves = encoding{0x0f10a400, "sxtl v%d.4s, v%d.4h"}
	scvtf      = encoding{0x4e21d800, "scvtf v%d.4s, v%d.4s"}
)

func (a arm) encode(e encoding, registers ...int) {
	shifts := []int{0, 5, 16}
	var names []any
	for i, r := range registers {
		e.bits |= uint32(r) << shifts[i]
		names = append(names, r)
	}
	a.op("WORD $%#08x // %s", e.bits, fmt.Sprintf(e.text, names...))
}

// floatMove is the instruction that loads or stores so many bytes of a vector register.
var floatMove = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}
