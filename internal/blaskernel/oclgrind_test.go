//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package blaskernel

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/oclgrind"
)

func TestKernelsThatShareMemoryDoNotRace(t *testing.T) {
	oclgrind.Run(t, func(h *accel.Handle, _ func() string) {
		checkTriangles(t, h, 4)
		checkTransposing(t, h)
		checkHalfProduct(t, h)
	})
}

func checkTransposing(t *testing.T, h *accel.Handle) {
	const rows, cols = 2*tileSide + 3, 2*tileSide + 9
	src, want := make([]float32, rows*cols), make([]float32, rows*cols)
	for i := range src {
		src[i], want[i%rows*cols+i/rows] = float32(i), float32(i)
	}
	dst := upload(t, h, src)
	require.NoError(t, For(driver.Float32).Blend(h, matrix.Blend{
		Type: driver.Float32, Rows: rows, Cols: cols, Alpha: 1, Src: matrix.Stepped{RowStep: 1, ColStep: rows}, Dst: matrix.Stepped{RowStep: cols, ColStep: 1},
	}, upload(t, h, src), dst))
	got, err := buffer[float32](dst).Download()
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func checkHalfProduct(t *testing.T, h *accel.Handle) {
	const n = halfSide + 3
	ones, column := slices.Repeat([]float32{1}, n*n), matrix.Stepped{RowStep: 1}
	x := upload(t, h, ones[:n])
	require.NoError(t, HalfProduct(h, matrix.HalfProduct{
		Type: driver.Float32, N: n, Stride: n, Part: matrix.Lower, Direct: matrix.Plain, Mirrored: matrix.Plain, Alpha: 1, X: column, Y: column,
	}, upload(t, h, ones), x, x))
	got, err := buffer[float32](x).Download()
	require.NoError(t, err)
	require.Equal(t, slices.Repeat([]float32{n}, n), got)
}
