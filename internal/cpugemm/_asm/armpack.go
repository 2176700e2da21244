package main

// A neonPacker converts one type to another, a vector at a time, in the order that an
// x86Packer does.
type neonPacker struct {
	arm
	name             string
	srcSize, dstSize int
	conversion       []encoding
}

// The packers' general registers.
const (
	packSrc, packDst, packSrcLine, packDstLine = "R1", "R2", "R3", "R4"
	packSrcStride, packDstStride               = "R5", "R6"
	packPanel, packPanelCols, packPanelStep    = "R7", "R8", "R9"
	packRows, packCols, packInPanel, packTemp  = "R10", "R11", "R12", "R13"
)

func neonWideners(a arm) []neonPacker {
	return []neonPacker{
		{a, "Float64", 8, 8, nil},
		{a, "Float32", 4, 4, nil},
		{a, "Float16", 2, 4, []encoding{fcvtl}},
		{a, "BFloat16", 2, 4, []encoding{shll}},
		{a, "Int8", 1, 4, []encoding{sxtlBytes, sxtlHalves, scvtf}},
	}
}

func neonPackers(a arm) {
	for _, p := range neonWideners(a) {
		p.copier()
		p.transposer()
	}
	neonPacker{a, "ToFloat16", 4, 2, []encoding{fcvtn}}.copier()
}

func (p neonPacker) lanes() int { return neonBytes / max(p.srcSize, p.dstSize) }

func (p neonPacker) start(verb string) {
	p.function(verb+p.name, "p", "packing")
	p.field("packing_src", packSrcLine)
	p.field("packing_srcStride", packSrcStride)
	p.field("packing_dstStride", packDstStride)
	p.field("packing_panelCols", packPanelCols)
	p.field("packing_panelStep", packPanelStep)
}

func (p neonPacker) load(address string, v int) {
	p.op("%s %s, F%d", floatMove[p.lanes()*p.srcSize], address, v)
	for _, step := range p.conversion {
		p.encode(step, v, v)
	}
}

// repeat takes n from a counter, and goes back to a label while any is left.
func (p neonPacker) repeat(label, counter string, n int) {
	p.op("SUBS $%d, %s", n, counter)
	p.op("BGT %s", label)
}

// eachPanel points dst at each panel in turn, and counts its columns in packInPanel.
func (p neonPacker) eachPanel(dst string, write func()) {
	p.field("packing_cols", packCols)
	p.label("panel")
	p.op("MOVD %s, %s", packPanel, dst)
	p.op("CMP %s, %s", packPanelCols, packCols)
	p.op("CSEL LT, %s, %s, %s", packCols, packPanelCols, packInPanel)
	write()
	p.op("ADD %s, %s", packPanelStep, packPanel)
	p.op("SUBS %s, %s", packPanelCols, packCols)
	p.op("BGT panel")
}

func (p neonPacker) copier() {
	p.start("copy")
	p.field("packing_dst", packDstLine)
	p.field("packing_rows", packRows)
	p.label("row")
	p.op("MOVD %s, %s", packSrcLine, packSrc)
	p.op("MOVD %s, %s", packDstLine, packPanel)
	p.eachPanel(packDst, func() {
		p.label("vector")
		p.load("("+packSrc+")", 0)
		p.op("ADD $%d, %s", p.lanes()*p.srcSize, packSrc)
		p.op("%s.P F0, %d(%s)", floatMove[p.lanes()*p.dstSize], p.lanes()*p.dstSize, packDst)
		p.repeat("vector", packInPanel, p.lanes())
	})
	p.op("ADD %s, %s", packSrcStride, packSrcLine)
	p.op("ADD %s, %s", packDstStride, packDstLine)
	p.repeat("row", packRows, 1)
	p.op("RET")
}

func (p neonPacker) transposer() {
	p.start("transpose")
	p.field("packing_dst", packPanel)
	p.eachPanel(packDstLine, func() {
		p.label("columns")
		p.op("MOVD %s, %s", packSrcLine, packSrc)
		p.op("MOVD %s, %s", packDstLine, packDst)
		p.field("packing_rows", packRows)
		p.label("square")
		p.op("MOVD %s, %s", packSrc, packTemp)
		for v := range p.lanes() {
			p.load("("+packTemp+")", v)
			p.op("ADD %s, %s", packSrcStride, packTemp)
		}
		first := p.transposeSquare()
		for v := range p.lanes() {
			p.op("FMOVQ F%d, (%s)", first+v, packDst)
			p.op("ADD %s, %s", packDstStride, packDst)
		}
		p.op("ADD $%d, %s", p.lanes()*p.srcSize, packSrc)
		p.repeat("square", packRows, p.lanes())
		p.op("ADD %s<<%d, %s", packSrcStride, p.lanes()/2, packSrcLine)
		p.op("ADD $%d, %s", neonBytes, packDstLine)
		p.repeat("columns", packInPanel, p.lanes())
	})
	p.op("RET")
}

// transposeSquare transposes the first registers, and returns the first that holds the result.
func (p neonPacker) transposeSquare() int {
	n := p.lanes()
	shape := map[int]string{4: "S4", 2: "D2"}[n]
	from, to := 0, n
	for span := n; span > 1; span /= 2 {
		for i := range n / 2 {
			for half := range 2 {
				p.op("VZIP%d V%d.%[5]s, V%[3]d.%[5]s, V%[4]d.%[5]s", half+1, from+i+n/2, from+i, to+2*i+half, shape)
			}
		}
		from, to = to, from
	}
	return from
}
