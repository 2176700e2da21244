package main

import "fmt"

const neonVectors = 4 // across a full tile

// A neonKernel multiplies a strip. V0–V3 hold a row of B, V4–V7 elements of A, and V8–V31 the
// tile's sums. R1–R6 point into the rows of A.
type neonKernel struct {
	arm
	size int // of an element
}

// The kernel's other general registers.
const (
	armAStride, armBStride, armCStride = "R7", "R8", "R9"
	armPanel, armRowOfB, armBAhead     = "R10", "R11", "R12"
	armTileOfC, armColsLeft            = "R13", "R14"
	armCount, armTemp                  = "R15", "R16"
)

// A neonTile is one variant of the kernel's loop. NEON has no masks, so the edge is computed a
// vector at a time and then a column at a time, with the same arithmetic.
type neonTile struct{ rows, vectors, vectorBytes int }

func (t neonTile) bytes() int       { return t.vectors * t.vectorBytes }
func (t neonTile) full() bool       { return t.vectors == neonVectors }
func (neonTile) sum(row, v int) int { return 8 + row*neonVectors + v }

func (t neonTile) label(part string) string {
	return fmt.Sprintf("rows%d_bytes%d_%s", t.rows, t.bytes(), part)
}

func neonKernels(a arm) {
	neonKernel{a, 4}.write()
	neonKernel{a, 8}.write()
}

func (k neonKernel) write() {
	k.function(fmt.Sprintf("multiplyFloat%dNEON", 8*k.size), "s", "strip")
	k.field("strip_aStride", armAStride)
	k.field("strip_bStride", armBStride)
	k.field("strip_cStride", armCStride)
	k.field("strip_bAhead", armBAhead)
	k.field("strip_b", armPanel)
	k.field("strip_c", armTileOfC)
	k.field("strip_cols", armColsLeft)
	k.field("strip_rows", armTemp)
	for rows := stripRows; rows > 0; rows-- {
		fewer := fmt.Sprint("fewer_than", rows)
		if rows > 1 {
			k.op("CMP $%d, %s", rows, armTemp)
			k.op("BNE %s", fewer)
		}
		k.tiles(neonTile{rows, neonVectors, neonBytes})
		k.tiles(neonTile{rows, 1, neonBytes})
		k.tiles(neonTile{rows, 1, k.size})
		k.op("RET")
		if rows > 1 {
			k.label(fewer)
		}
	}
}

// tiles runs tiles of one width while they fit.
func (k neonKernel) tiles(t neonTile) {
	k.label(t.label("tile"))
	k.op("CMP $%d, %s", t.bytes()/k.size, armColsLeft)
	k.op("BLT %s", t.label("done"))
	k.field("strip_a", "R1")
	for row := range t.rows {
		if row > 0 {
			k.op("ADD %s, R%d, R%d", armAStride, row, row+1)
		}
		for v := range t.vectors {
			k.op("VMOVI $0, V%d.B16", t.sum(row, v))
		}
	}
	if t.full() {
		k.eachRowOfC(t, func(int) { k.op("PRFM (%s), PLDL1KEEP", armTemp) })
	}
	k.loop(t)
	k.updateC(t)
	if t.full() {
		k.field("strip_panelStep", armTemp)
		k.op("ADD %s, %s", armTemp, armPanel)
	} else {
		k.op("ADD $%d, %s", t.bytes(), armPanel)
	}
	k.op("ADD $%d, %s", t.bytes(), armTileOfC)
	k.op("SUB $%d, %s", t.bytes()/k.size, armColsLeft)
	k.op("B %s", t.label("tile"))
	k.label(t.label("done"))
}

func (k neonKernel) loop(t neonTile) {
	k.op("MOVD %s, %s", armPanel, armRowOfB)
	k.field("strip_depth", armCount)
	k.op("CBZ %s, %s", armCount, t.label("update"))
	k.label(t.label("step"))
	k.loadRow(t, armRowOfB)
	if t.full() {
		k.op("ADD %s, %s, %s", armBAhead, armRowOfB, armTemp)
		k.op("PRFM (%s), PLDL1KEEP", armTemp)
	}
	k.op("ADD %s, %s", armBStride, armRowOfB)
	for row := range t.rows {
		element := neonVectors + row%4
		k.op("%s.P %d(R%d), F%d", floatMove[k.size], k.size, row+1, element)
		for v := range t.vectors {
			k.encode(fmlaByElement[k.size], t.sum(row, v), v, element)
		}
	}
	k.op("SUB $1, %s", armCount)
	k.op("CBNZ %s, %s", armCount, t.label("step"))
	k.label(t.label("update"))
}

func (k neonKernel) loadRow(t neonTile, base string) {
	if t.full() {
		k.op("FLDPQ (%s), (F0, F1)", base)
		k.op("FLDPQ 32(%s), (F2, F3)", base)
	} else {
		k.op("%s (%s), F0", floatMove[t.vectorBytes], base)
	}
}

func (k neonKernel) updateC(t neonTile) {
	const factor = neonVectors
	loadFactor := func(name string) {
		k.op("FMOVD %s(R0), F%d", name, factor)
		if k.size == 4 {
			k.op("FCVTDS F%d, F%[1]d", factor)
		}
	}
	loadFactor("strip_alpha")
	for row := range t.rows {
		for v := range t.vectors {
			k.encode(fmulByElement[k.size], t.sum(row, v), t.sum(row, v), factor)
		}
	}
	k.field("strip_beta", armTemp)
	k.op("LSL $1, %s", armTemp) // drops the sign
	k.op("CBZ %s, %s", armTemp, t.label("store"))
	loadFactor("strip_beta")
	k.eachRowOfC(t, func(row int) {
		k.loadRow(t, armTemp)
		for v := range t.vectors {
			k.encode(fmlaByElement[k.size], t.sum(row, v), v, factor)
		}
	})
	k.label(t.label("store"))
	k.eachRowOfC(t, func(row int) {
		for v := range t.vectors {
			k.op("%s F%d, %d(%s)", floatMove[t.vectorBytes], t.sum(row, v), v*neonBytes, armTemp)
		}
	})
}

// eachRowOfC points armTemp at each row of the tile in turn.
func (k neonKernel) eachRowOfC(t neonTile, write func(row int)) {
	k.op("MOVD %s, %s", armTileOfC, armTemp)
	for row := range t.rows {
		if row > 0 {
			k.op("ADD %s, %s", armCStride, armTemp)
		}
		write(row)
	}
}
