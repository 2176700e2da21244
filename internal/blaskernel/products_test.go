package blaskernel

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// The conformance suite reaches most patches, and slices, only with large products on a GPU.

func TestEachPatchMultiplies(t *testing.T) {
	h, random := openCPU(t), rand.New(rand.NewPCG(1, 2))
	for _, own := range []patch{dots, few, blocks, strips} {
		for _, shape := range [][4]int{{1, 300, 1, 13}, {1, 9, 1100, 1}, {1, 70, 270, 7}, {90, 5, 3, 4}, {3, 19, 17, 9}} {
			checkProducts(t, h, random, shape, func(b driver.Batch, o engine.Operands) error {
				return products(h, own, batchingOf(&b), 1, float32(b.Alpha), buffer[float32](o.A), buffer[float32](o.B), float32(b.Beta), buffer[float32](o.C))
			})
		}
	}
}

func TestSlicesAddUpToTheProduct(t *testing.T) {
	h, random := openCPU(t), rand.New(rand.NewPCG(1, 2))
	for _, shape := range [][4]int{{1, 7, 70, 601}, {1, 70, 3, 601}, {1, 5, 6, Deep}, {1, 2, 2, 50_001}} {
		for range 4 {
			checkProducts(t, h, random, shape, func(b driver.Batch, o engine.Operands) error { return Products(h, b, o) })
		}
	}
}

// checkProducts takes the count, m, n and k. Its small whole numbers make every sum exact.
func checkProducts(t *testing.T, h *accel.Handle, random *rand.Rand, shape [4]int, run func(driver.Batch, engine.Operands) error) {
	count, m, n, k := shape[0], shape[1], shape[2], shape[3]
	draw := func(rows, cols int, transposed bool) (values []float32, place driver.Matrix, step int) {
		if transposed {
			rows, cols = cols, rows
		}
		values = make([]float32, count*rows*(cols+1))
		for i := range values {
			values[i] = float32(random.IntN(7) - 3)
		}
		return values, driver.Matrix{Stride: cols + 1, Transposed: transposed}, rows * (cols + 1)
	}
	p := driver.Batch{Gemm: driver.Gemm{In: driver.Float32, Out: driver.Float32, M: m, N: n, K: k, Alpha: 2, Beta: -float64(random.IntN(2))}, Count: count}
	var a, b, c []float32
	a, p.A, p.StepA = draw(m, k, random.IntN(2) == 0)
	b, p.B, p.StepB = draw(k, n, random.IntN(2) == 0)
	c, p.C, p.StepC = draw(m, n, false)
	o := engine.Operands{A: upload(t, h, a), B: upload(t, h, b), C: upload(t, h, c)}
	require.NoError(t, run(p, o))

	inA, inB := matrix.SteppedOf(p.A, false), matrix.SteppedOf(p.B, false)
	for e := range count * m * n {
		number, i, j := e/(m*n), e/n%m, e%n
		element := &c[number*p.StepC+i*p.C.Stride+j]
		*element *= float32(p.Beta)
		for l := range k {
			*element += 2 * a[number*p.StepA+inA.At(i, l)] * b[number*p.StepB+inB.At(l, j)]
		}
	}
	got, err := buffer[float32](o.C).Download()
	require.NoError(t, err)
	require.Equal(t, c, got, "%+v", p)
}

func openCPU(t *testing.T) *accel.Handle {
	h, err := accel.Open("cpu")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, h.Close()) })
	return h
}
