package cpugemm

import (
	"unsafe"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/hostmem"
)

const (
	cacheLine = 64
	// packedRows is the rows of A that are packed at once: whole strips, vectors and cache lines.
	packedRows = 48
	// exactDepth is the most products of int8, each up to 2¹⁴, that float32 sums with no rounding.
	// So the float32 kernels serve, and are as fast as 16-bit integer ones would be.
	exactDepth = 1 << 24 >> 14
)

// A workspace is one thread's memory.
type workspace struct {
	strip      strip
	packing    packing
	a, b, sums scratch
}

type scratch []byte

func (s *scratch) take(size int) unsafe.Pointer {
	if len(*s) < size {
		*s = hostmem.Aligned(size)
	}
	return unsafe.Pointer(unsafe.SliceData(*s))
}

// matrix pads the rows, so that a column does not fall in one set of the cache.
func (s *scratch) matrix(rows, cols, size int) operand {
	stride := roundUp(cols*size, cacheLine) | cacheLine
	return operand{first: s.take(rows * stride), stride: stride, size: size}
}

func (w *workspace) compute(p *problem, b block) {
	c := p.c.from(b.top, b.left)
	switch p.out {
	case driver.Float16, driver.BFloat16:
		w.computeRounded(p, b, c)
	case driver.Int32:
		w.computeIntegers(p, b, c)
	default:
		w.accumulate(p, b, 0, p.k, p.alpha, p.beta, c)
	}
	w.strip, w.packing = strip{}, packing{} // they point into the caller's slices
}

// computeRounded works on a float32 copy of the block, so that it is rounded only once.
func (w *workspace) computeRounded(p *problem, b block, c operand) {
	sums := w.sums.matrix(b.rows, b.cols, p.sumSize)
	if p.beta != 0 {
		w.widen(p, onePanel(sums, b.cols), c, b.rows, b.cols)
	}
	w.accumulate(p, b, 0, p.k, p.alpha, p.beta, sums)
	rounder := packer{scalar: narrow[p.out]}
	if p.out == driver.Float16 {
		rounder.vector = p.set.toFloat16
	}
	rounder.pack(&w.packing, onePanel(c, b.cols), sums, b.rows, b.cols)
}

func (w *workspace) computeIntegers(p *problem, b block, c operand) {
	sums := w.sums.matrix(b.rows, b.cols, p.sumSize)
	alpha, beta := int32(p.alpha), int32(p.beta)
	for start := 0; start == 0 || start < p.k; start += exactDepth {
		w.accumulate(p, b, start, min(start+exactDepth, p.k), 1, 0, sums)
		for row := range b.rows {
			dst := unsafe.Slice((*int32)(c.from(row, 0).first), b.cols)
			if beta == 0 {
				clear(dst)
			}
			for i, sum := range unsafe.Slice((*float32)(sums.from(row, 0).first), b.cols) {
				dst[i] = alpha*int32(sum) + beta*dst[i]
			}
		}
		beta = 1
	}
}

// accumulate sets c to alpha·A·B + beta·c for the block, with k running from start to end.
func (w *workspace) accumulate(p *problem, b block, start, end int, alpha, beta float64, c operand) {
	s := &w.strip
	s.cols, s.cStride, s.alpha, s.beta = b.cols, c.stride, alpha, beta
	if start == end {
		// The kernels read neither operand, and only scale c.
		s.b, s.depth = c.first, 0
		s.panelStep = p.set.panelBytes
		w.runStrips(p, c, c, b.rows)
	}
	for l := start; l < end; l += p.depth {
		s.depth = min(p.depth, end-l)
		w.prepareB(p, p.b.from(l, b.left))
		a := p.a.from(b.top, l)
		if p.packsA {
			packed := w.a.matrix(packedRows, s.depth, p.sumSize)
			for row := 0; row < b.rows; row += packedRows {
				rows := min(packedRows, b.rows-row)
				w.widen(p, onePanel(packed, s.depth), a.from(row, 0), rows, s.depth)
				w.runStrips(p, packed, c.from(row, 0), rows)
			}
		} else {
			w.runStrips(p, a, c, b.rows)
		}
		s.beta = 1
	}
}

// prepareB points the strip at a slice of B, which it packs if the plan says so.
func (w *workspace) prepareB(p *problem, b operand) {
	const prefetchBytes = 512
	s, panelBytes := &w.strip, p.set.panelBytes
	if !p.packsB {
		s.b, s.bStride, s.panelStep, s.bAhead = b.first, b.stride, panelBytes, 2*panelBytes
		return
	}
	step := s.depth*panelBytes + cacheLine // or a row's parts would share one set of the cache
	first := w.b.take(ceilDiv(s.cols, p.panelCols) * step)
	packed := operand{first: first, stride: panelBytes, size: p.sumSize}
	w.widen(p, panels{packed, p.panelCols, step}, b, s.depth, s.cols)
	s.b, s.bStride, s.panelStep, s.bAhead = first, panelBytes, step, max(prefetchBytes, 4*panelBytes)
}

func (w *workspace) widen(p *problem, dst panels, src operand, rows, cols int) {
	widener := packer{p.set.packers[p.in], widen[p.in]}
	widener.pack(&w.packing, dst, src, rows, cols)
}

func (w *workspace) runStrips(p *problem, a, c operand, rows int) {
	s, height := &w.strip, p.set.stripRows
	s.aStride, s.aAhead = a.stride, a.stride
	if p.packsA || !p.packsB {
		s.aAhead = 0 // A is in the caches already
	}
	for row := 0; row < rows; row += height {
		s.a, s.c = unsafe.Add(a.first, row*a.stride), unsafe.Add(c.first, row*c.stride)
		s.rows = min(height, rows-row)
		if row+height >= rows {
			s.aAhead = 0
		}
		p.multiply(s)
	}
}
