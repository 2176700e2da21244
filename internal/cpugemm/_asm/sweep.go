package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweepGroups and sweepBytes are as in cpugemm.
const sweepGroups, sweepBytes = 4, 64

func amd64Sweeps(x x86) {
	for _, p := range x86Wideners(x) {
		p.sweep()
	}
}

func (p x86Packer) sweep() {
	const vectors, prefetchBytes = sweepBytes / ymmBytes, 512
	groups := [sweepGroups]reg.Register{reg.R8, reg.R9, reg.R10, reg.R11}
	vector, offset, depth := reg.RSI, reg.RAX, reg.RCX
	element, row := ymm(sweepGroups*vectors), ymm(sweepGroups*vectors+1)
	broadcast, multiplyAdd := p.VBROADCASTSS, p.VFMADD231PS
	if p.dstSize == 8 {
		broadcast, multiplyAdd = p.VBROADCASTSD, p.VFMADD231PD
	}
	p.function("sweep"+p.name, "s", "sweep")
	p.MOVQ(field("sweep_vector"), vector)
	p.MOVQ(field("sweep_depth"), depth)
	p.MOVQ(field("sweep_b"), groups[0])
	for i := 1; i < sweepGroups; i++ {
		p.MOVQ(groups[i-1], groups[i])
		p.ADDQ(field("sweep_groupStep"), groups[i])
	}
	for sum := range sweepGroups * vectors {
		p.VXORPS(ymm(sum), ymm(sum), ymm(sum))
	}
	p.XORQ(offset, offset)
	p.Label("row")
	broadcast(at(vector, 0), element)
	for i, group := range groups {
		first := operand.Mem{Base: group, Index: offset, Scale: 1}
		p.PREFETCHT0(first.Offset(prefetchBytes))
		for v := range vectors {
			p.load(first.Offset(v*p.lanes()*p.srcSize), row)
			multiplyAdd(row, element, ymm(i*vectors+v))
		}
	}
	p.ADDQ(imm(p.dstSize), vector)
	p.ADDQ(field("sweep_rowStep"), offset)
	p.DECQ(depth)
	p.JNE(label("row"))
	for sum := range sweepGroups * vectors {
		p.VMOVUPS(ymm(sum), field("sweep_sums").Offset(sum*ymmBytes))
	}
	p.end()
}

func neonSweeps(a arm) {
	for _, p := range neonWideners(a) {
		p.sweep()
	}
}

// sweep keeps its sums in V0–V15, and R1–R4 point into the groups.
func (p neonPacker) sweep() {
	const vectors, element, row = sweepBytes / neonBytes, 16, 17
	p.function("sweep"+p.name, "s", "sweep")
	p.field("sweep_b", "R1")
	p.field("sweep_vector", "R5")
	p.field("sweep_groupStep", "R6")
	p.field("sweep_rowStep", "R7")
	p.field("sweep_depth", "R8")
	for group := 1; group < sweepGroups; group++ {
		p.op("ADD R6, R%d, R%d", group, group+1)
	}
	for sum := range sweepGroups * vectors {
		p.op("VEOR V%d.B16, V%[1]d.B16, V%[1]d.B16", sum)
	}
	p.label("row")
	p.op("%s.P %d(R5), F%d", floatMove[p.dstSize], p.dstSize, element)
	for group := range sweepGroups {
		for v := range vectors {
			p.load(fmt.Sprintf("%d(R%d)", v*p.lanes()*p.srcSize, group+1), row+v)
			p.encode(fmlaByElement[p.dstSize], group*vectors+v, row+v, element)
		}
		p.op("ADD R7, R%d", group+1)
	}
	p.repeat("row", "R8", 1)
	for sum := range sweepGroups * vectors {
		p.op("FMOVQ F%d, (sweep_sums+%d)(R0)", sum, sum*neonBytes)
	}
	p.op("RET")
}
