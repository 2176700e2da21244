package conformance

import (
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/element"
)

func (s *suite) needsThorough() {
	if !s.thoroughOps() {
		s.Skip("it takes long on a processor; ACCEL_TEST_THOROUGH=1 runs it")
	}
}

// testNarrowProducts has each kind of shape that our kernels take from a GPU's library.
func testNarrowProducts[T blas.Real](s *suite) {
	s.needsThorough()
	reference := s.reference()
	shapes := [][3]int{{5, 6, 100_003}, {30, 17, 23_011}, {1100, 1000, 7}, {80_021, 13, 1}, {3, 220_003, 2}, {80_021, 1, 13}, {1, 80_021, 13}, {45_007, 11, 13}}
	if element.TypeOf[T]() == driver.Float32 {
		shapes = append(shapes, [3]int{7, 4099, 4101}, [3]int{4099, 3, 4101}, [3]int{5, 41_011, 40})
	}
	for _, shape := range shapes {
		p := s.randomProduct(shape[0], shape[1], shape[2], false)
		p.alpha = -2
		compare[T, T](s, reference, p)
		p.a.transposed, p.b.transposed = !p.a.transposed, !p.b.transposed
		compare[T, T](s, reference, p)
	}
}

func testNarrowComplex(s *suite) {
	s.needsThorough()
	for round, shape := range [][3]int{{3, 2, 220_003}, {80_021, 13, 1}, {1, 160_001, 6}} {
		t, m, n, k := &trial{suite: s, round: round, complex: true}, shape[0], shape[1], shape[2]
		a, ma := perhapsConj(randomMatrix[complex64](t, m, k, nil))
		b, mb := perhapsConj(randomMatrix[complex64](t, k, n, nil))
		c, mc := randomMatrix[complex64](t, m, n, nil)
		check(c, func(h *accel.Handle) error { return blas.GemmComplex(h, 1i, ma, mb, 2-1i, mc) }, gemmAt(1i, a.at, b.at, k, 2-1i, c.at))
	}
}

// testMisalignedProducts has 16-bit products that our kernels take from cuBLAS.
func testMisalignedProducts[In, Out blas.Real](s *suite) {
	s.needsThorough()
	reference := s.closing(accel.Open("cpu:0"))
	for range 3 {
		p := s.randomProduct(1031, 1029, 1027, false)
		p.alpha = -2
		compare[In, Out](s, reference, p)
	}
	compare[In, Out](s, reference, product{m: 1024, n: 1031, k: 1024, alpha: 1, beta: 1, b: placement{transposed: true}})
}

// testTrmmInPanels has a b too large to copy at once.
func testTrmmInPanels(s *suite) {
	s.needsThorough()
	const n, cols = 330, 52_000
	t := &trial{suite: s}
	a, apply := randomTriangular[float32](t, n, false, false)
	b, mb := randomMatrix[float32](t, n, cols, nil)
	s.supported(blas.Trmm(s.h, blas.Left, 2, a, mb))
	got := download(s, b.device)
	for j := cols - 1; j >= 0; j -= 499 {
		for i, want := range apply(false, func(i int) term { return termOf(b.at(i, j)).times(2) }) {
			require.True(s, near[float32](toComplex(got[b.index(i, j)]), want), "%q: element (%d, %d)", t.notes, i, j)
		}
	}
}

func testBatchPastInt32(s *suite) {
	s.needsThorough()
	const count, step = 3, 1<<30 + 1
	size := int64((count-1)*step + 4)
	s.needsMemory(size)
	data, err := accel.AllocUnzeroed[int8](s.h, int(size))
	s.ok(err)
	for i := range count {
		s.ok(data.Slice(i*step, i*step+4).CopyFrom([]int8{int8(i), 1, 2, 3}))
	}
	a, c := blas.StridedBatch(count, step, 2, 2, 2, data), alloc[int32](s, s.h, count*4)
	s.supported(blas.GemmBatched(s.h, 1, a, a.T(), 0, blas.Batched(count, 2, 2, c)))
	require.Equal(s, []int32{1, 3, 3, 13, 2, 5, 5, 13, 5, 7, 7, 13}, download(s, c))
	s.ok(data.Free())
	s.ok(s.h.Trim())
}
