package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dotRows and dotStepBytes are as in cpugemm.
const dotRows, dotStepBytes = 4, 32

func amd64Dots(x x86) {
	x.dotLoop("dotFloat32AVX2", x.VFMADD231PS)
	x.VHADDPS(ymm(1), ymm(0), ymm(0))
	x.VHADDPS(ymm(3), ymm(2), ymm(2))
	x.VHADDPS(ymm(2), ymm(0), ymm(0))
	x.storeHalvesAdded(0, x.VADDPS, 0)
	x.end()

	x.dotLoop("dotFloat64AVX2", x.VFMADD231PD)
	for row := 0; row < dotRows; row += 2 {
		x.VHADDPD(ymm(row+1), ymm(row), ymm(row))
		x.storeHalvesAdded(row, x.VADDPD, 8*row)
	}
	x.end()
}

// dotLoop starts a function, and leaves each row's partial sums in the register of its number.
func (x x86) dotLoop(name string, multiplyAdd func(...operand.Op)) {
	rows, vector, offset := [dotRows]reg.Register{reg.R8, reg.R9, reg.R10, reg.R11}, reg.RSI, reg.RAX
	x.function(name, "d", "dots")
	x.MOVQ(field("dots_vector"), vector)
	x.MOVQ(field("dots_rows"), rows[0])
	for i, row := range rows {
		if i > 0 {
			x.MOVQ(rows[i-1], row)
			x.ADDQ(field("dots_stride"), row)
		}
		x.VXORPS(ymm(i), ymm(i), ymm(i))
	}
	x.XORQ(offset, offset)
	x.Label("step")
	x.VMOVUPS(indexed(vector, offset, 1), ymm(dotRows))
	for i, row := range rows {
		multiplyAdd(indexed(row, offset, 1), ymm(dotRows), ymm(i))
	}
	x.ADDQ(imm(dotStepBytes), offset)
	x.CMPQ(offset, field("dots_bytes"))
	x.JLT(label("step"))
}

func (x x86) storeHalvesAdded(sums int, add func(...operand.Op), offset int) {
	x.VEXTRACTF128(imm(1), ymm(sums), xmm(dotRows))
	add(xmm(dotRows), xmm(sums), xmm(sums))
	x.VMOVUPS(xmm(sums), field("dots_sums").Offset(offset))
}

var addPairs = map[int]encoding{
	4: {0x6e20d400, "faddp v%d.4s, v%d.4s, v%d.4s"},
	8: {0x6e60d400, "faddp v%d.2d, v%d.2d, v%d.2d"},
}

// neonDots keeps two vectors of partial sums for each row, in V0–V7.
func neonDots(a arm) {
	for _, size := range []int{4, 8} {
		lanes := map[int]string{4: "S4", 8: "D2"}[size]
		a.function(fmt.Sprintf("dotFloat%dNEON", 8*size), "d", "dots")
		a.field("dots_rows", "R1")
		a.field("dots_vector", "R5")
		a.field("dots_stride", "R6")
		a.field("dots_bytes", "R7")
		for row := 1; row < dotRows; row++ {
			a.op("ADD R6, R%d, R%d", row, row+1)
		}
		for v := range 2 * dotRows {
			a.op("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", v)
		}
		a.label("step")
		a.op("VLD1.P %d(R5), [V8.B16, V9.B16]", dotStepBytes)
		for row := range dotRows {
			a.op("VLD1.P %d(R%d), [V10.B16, V11.B16]", dotStepBytes, row+1)
			for half := range 2 {
				a.op("VFMLA V%d.%[4]s, V%[2]d.%[4]s, V%[3]d.%[4]s", 8+half, 10+half, 2*row+half, lanes)
			}
		}
		a.op("SUBS $%d, R7", dotStepBytes)
		a.op("BGT step")
		// Each round halves the vectors, until a lane is left for each row.
		vectors := 2 * dotRows
		for ; vectors*neonBytes > dotRows*size; vectors /= 2 {
			for v := range vectors / 2 {
				a.encode(addPairs[size], v, 2*v, 2*v+1)
			}
		}
		for v := range vectors {
			a.op("FMOVQ F%d, (dots_sums+%d)(R0)", v, v*neonBytes)
		}
		a.op("RET")
	}
}
