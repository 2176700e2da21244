package blaskernel

import (
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// The conformance suite reaches solve and multiply only where there is a GPU.
func TestTheKernelsForTrianglesAgree(t *testing.T) {
	checkTriangles(t, openCPU(t), 16)
}

func checkTriangles(t *testing.T, h *accel.Handle, variants int) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func(n int, scale float32) []complex64 {
		values := make([]complex64, n)
		for i := range values {
			values[i] = complex(scale*random.Float32(), scale*random.Float32())
		}
		return values
	}
	for flags := range variants {
		n, cols := 1+random.IntN(matrix.MaxTriangle), 1+random.IntN(20)
		if flags%8 == 1 {
			n, cols = matrix.MaxColumn-random.IntN(20), 1
		}
		step := matrix.Triangular{
			N: n, Cols: cols, Solve: flags&1 != 0, Unit: flags&2 != 0,
			A: matrix.Stepped{RowStep: n, ColStep: 1, Conj: flags&4 != 0}, B: matrix.Stepped{RowStep: cols, ColStep: 1},
		}
		a, want := draw(n*n, 1/float32(n)), draw(n*cols, 1)
		for i := range n {
			a[i*n+i] += []complex64{1, 1i}[i%2]
		}
		b := upload(t, h, want)
		require.NoError(t, triangularInGroups[complex64](h, step, upload(t, h, a), b))
		for col := range cols {
			substitute(kernel.At(col, 0, 0), step.Solve, step.Unit, n, a, step.A, want, step.B)
		}
		got, err := buffer[complex64](b).Download()
		require.NoError(t, err)
		for i := range want {
			require.Less(t, cmplx.Abs(complex128(got[i]-want[i])), 1e-5, "element %d, flags %b", i, flags)
		}
	}
}

func upload[T any](t *testing.T, h *accel.Handle, values []T) engine.View {
	b, err := accel.Upload(h, values)
	require.NoError(t, err)
	return engine.Buffer[T](b).View()
}
