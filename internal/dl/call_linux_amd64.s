//go:build !android

#include "go_asm.h"
#include "textflag.h"

#define REGISTERS 6
// With BX pushed, an even number of words keeps the stack aligned to 16 bytes.
#define SPILL ((const_maxArguments-REGISTERS)*8)

GLOBL ·trampoline(SB), NOPTR|RODATA, $8
DATA ·trampoline(SB)/8, $call<>(SB)

TEXT call<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BX
	ADJSP $SPILL
	MOVQ  DI, BX
	MOVQ  frame_count(BX), CX

spill:
	CMPQ CX, $REGISTERS
	JLE  load
	DECQ CX
	MOVQ frame_args(BX)(CX*8), AX
	MOVQ AX, (-REGISTERS*8)(SP)(CX*8)
	JMP  spill

load:
	MOVQ (frame_args+0)(BX), DI
	MOVQ (frame_args+8)(BX), SI
	MOVQ (frame_args+16)(BX), DX
	MOVQ (frame_args+24)(BX), CX
	MOVQ (frame_args+32)(BX), R8
	MOVQ (frame_args+40)(BX), R9
	MOVQ frame_function(BX), R10
	XORL AX, AX                  // a variadic function is told that no floats follow
	CALL R10
	MOVQ AX, frame_result(BX)

	ADJSP $-SPILL
	POPQ  BX
	RET
