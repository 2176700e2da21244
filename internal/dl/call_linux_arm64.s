//go:build !android

#include "go_asm.h"
#include "textflag.h"

#define REGISTERS 8
#define SPILL ((const_maxArguments-REGISTERS)*8)

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $call<>(SB)

TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	SUB  $(SPILL+16), RSP
	STP  (R19, R30), SPILL(RSP)
	MOVD R0, R19
	MOVD frame_count(R19), R9
	ADD  $frame_args, R19, R10
	SUB  $(REGISTERS*8), RSP, R11

spill:
	CMP  $REGISTERS, R9
	BLE  load
	SUB  $1, R9
	MOVD (R10)(R9<<3), R12
	MOVD R12, (R11)(R9<<3)
	B    spill

load:
	LDP  0(R10), (R0, R1)
	LDP  16(R10), (R2, R3)
	LDP  32(R10), (R4, R5)
	LDP  48(R10), (R6, R7)
	MOVD frame_function(R19), R9
	CALL (R9)
	MOVD R0, frame_result(R19)

	LDP SPILL(RSP), (R19, R30)
	ADD $(SPILL+16), RSP
	RET
