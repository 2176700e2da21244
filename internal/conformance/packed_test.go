package conformance

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
)

var packedCases = []testCase{
	{"PackedArguments", testPackedArguments},
	{"PackedServesEveryHandle", testPackedOnEveryHandle},
	{"PackedIsOrdered", testPackedIsOrdered},
	{"PackedCountsAsMemory", testPackedMemory},
	{"PackedInAGraph", testPackedInAGraph},
}

func pack[T blas.Real](s *suite, h *accel.Handle, b blas.Matrix[T]) blas.Packed[T] {
	s.Helper()
	packed, err := blas.Pack(h, b)
	s.supported(err)
	return packed
}

func testPackedProducts[In, Out blas.Real](s *suite) {
	shapes := [][3]int{
		{0, 70, 5}, {5, 0, 5}, {5, 70, 0}, {1, 1, 1}, {9, 3, 70}, {33, 65, 1}, {17, 64, 8}, {65, 67, 33}, {3, 131, 100},
		{1, 300, 270}, {16, 70, 1100}, {130, 257, 530},
	}
	if testing.Short() {
		shapes = shapes[:9]
	}
	reference := s.reference()
	for _, shape := range shapes {
		for round := range 2 {
			p := s.randomProduct(shape[0], shape[1], shape[2], isInteger[In]())
			if p.packsB, p.c.transposed = true, round == 1; p.alpha == 0 && p.k > 8 {
				p.alpha = 1
			}
			compare[In, Out](s, reference, p)
		}
	}
}

// layer is a product whose a holds ones, and whose b is large enough for every device to rearrange.
type layer struct {
	weights, out accel.Buffer[float32]
	a, b, c      blas.Matrix[float32]
}

const layerSide = 96

func (s *suite) newLayer(weight float32) *layer {
	const rows, n = 4, layerSide
	l := &layer{weights: upload(s, slices.Repeat([]float32{weight}, n*n)...), out: alloc[float32](s, s.h, rows*n)}
	l.a, l.b, l.c = blas.Mat(rows, n, upload(s, slices.Repeat([]float32{1}, rows*n)...)), blas.Mat(n, n, l.weights), blas.Mat(rows, n, l.out)
	return l
}

func (l *layer) apply(h *accel.Handle, w blas.Packed[float32]) error {
	return blas.GemmPacked(h, 1, l.a, w, 0, l.c)
}

func testPackedArguments(s *suite) {
	l := s.newLayer(2)
	s.refused(second(blas.Pack(nil, l.b)), accel.ErrInvalidArgument, "h")
	s.refused(second(blas.Pack(s.h, l.b.View(1, 0, layerSide, 1))), accel.ErrInvalidArgument, "b")
	s.refused(second(blas.Pack(s.h, blas.Mat(1, 1, upload[int32](s, 1)))), accel.ErrUnsupported, "")

	w := pack(s, s.h, l.b)
	rows, cols := pack(s, s.h, l.b.View(0, 0, 70, 5).T()).Dims()
	assert.Equal(s, [2]int{5, 70}, [2]int{rows, cols})
	s.refused(l.apply(nil, w), accel.ErrInvalidArgument, "h")
	s.refused(l.apply(s.h, blas.Packed[float32]{}), accel.ErrInvalidArgument, "b")
	s.refused(blas.GemmPacked(s.h, 1, l.a, w, 0, l.c.T()), accel.ErrInvalidArgument, "c")
	s.refused(blas.GemmPacked(s.h, 1, l.a, w, 0, l.a), accel.ErrInvalidArgument, "c")
	if s.device.Backend != "cpu" {
		elsewhere := s.reference()
		s.refused(second(blas.Pack(elsewhere, l.b)), accel.ErrInvalidArgument, "b")
		weights := alloc[float32](s, elsewhere, layerSide*layerSide)
		s.refused(l.apply(s.h, pack(s, elsewhere, blas.Mat(layerSide, layerSide, weights))), accel.ErrInvalidArgument, "b")
	}
	holds(s, l.out, 0)

	s.ok(l.weights.Free())
	s.refused(second(blas.Pack(s.h, l.b)), accel.ErrClosed, "b")
	s.ok(l.apply(s.h, w))
	s.ok(w.Free())
	s.ok(w.Free())
	s.ok(blas.Packed[float32]{}.Free())
	s.refused(l.apply(s.h, w), accel.ErrClosed, "b")
	s.refused(blas.GemmPacked(s.h, 0, l.a, w, 0, l.c), accel.ErrClosed, "b")
	holds(s, l.out, 2*layerSide)
}

func testPackedOnEveryHandle(s *suite) {
	l, packer := s.newLayer(3), s.open()
	w := pack(s, packer, l.b)
	s.ok(packer.Close())
	s.refused(second(blas.Pack(packer, l.b)), accel.ErrClosed, "")
	for level := range 3 {
		s.ok(accel.Memset(s.h, l.out, 0))
		s.ok(l.apply(s.closing(s.device.Open(accel.DebugLevel(level))), w))
		holds(s, l.out, 3*layerSide)
	}
}

func testPackedIsOrdered(s *suite) {
	l, writer, reader := s.newLayer(5), s.fork(), s.fork()
	s.ok(l.apply(s.h, pack(s, s.h, l.b))) // compiling would outlast the delay
	s.ok(accel.Memset(s.h, l.out, 0))
	s.delay(s.h)
	w := pack(s, s.h, l.b)
	s.ok(accel.Memset(writer, l.weights, 0xff))
	s.ok(l.apply(reader, w))
	s.ok(w.Free())
	pack(s, writer, l.b) // it may be given w's memory
	holds(s, l.out, 5*layerSide)
}

func testPackedMemory(s *suite) {
	const size = 4 * layerSide * layerSide
	l, h := s.newLayer(1), s.open()
	w := pack(s, h, l.b)
	assert.GreaterOrEqual(s, h.MemoryStats().InUse, int64(size))
	s.ok(w.Free())
	assert.Zero(s, h.MemoryStats().InUse)

	small := s.open(accel.MemoryLimit(size - 1))
	s.refused(second(blas.Pack(small, l.b)), accel.ErrOutOfMemory, "")
	assert.Zero(s, small.MemoryStats().InUse)

	// Using it takes no memory that the handle lacks.
	s.ok(l.apply(s.open(accel.MemoryLimit(1)), pack(s, h, l.b)))
	holds(s, l.out, layerSide)
}

func testPackedInAGraph(s *suite) {
	l := s.newLayer(2)
	outside := pack(s, s.h, l.b)
	s.ok(pack(s, s.h, l.b).Free()) // the pool now holds packed twos
	s.ok(l.weights.CopyFrom(slices.Repeat([]float32{5}, l.weights.Len())))
	var inside blas.Packed[float32]
	graph, err := s.h.Record(func(rec *accel.Handle) error {
		inside = pack(s, rec, l.b)
		s.ok(l.apply(rec, outside))
		return blas.GemmPacked(rec, 1, l.a, inside, 1, l.c)
	})
	s.ok(err)
	s.ok(l.apply(s.h, inside))
	holds(s, l.out, 0)
	for _, weight := range []float32{5, 7} {
		s.ok(l.weights.CopyFrom(slices.Repeat([]float32{weight}, l.weights.Len())))
		s.ok(graph.Replay(s.h))
		holds(s, l.out, (2+weight)*layerSide)
	}
	s.ok(outside.Free())
	s.refused(graph.Replay(s.h), accel.ErrClosed, "")
	s.ok(graph.Close())
}
