package splitgemm_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/splitgemm"
	"github.com/accel/accel/internal/splitgemm/trial"
)

// Two tiles each way, and nothing is a multiple of anything.
const m, n, k = 131, 141, 523

var (
	small  = splitgemm.Config{LeastSide: 16, LeastDepth: 512, Slice: 64, Sample: 4, Workspace: 1 << 30}
	signed = trial.Named("signed")[0]
	nan    = float32(math.NaN())
)

// rig is a device that has been told to split.
type rig struct {
	*testing.T
	h *accel.Handle
}

func open(t *testing.T, filter string, config splitgemm.Config, options ...accel.Option) rig {
	h, err := accel.Open(filter, options...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	splitgemm.Use((*engine.Handle)(h), &config)
	return rig{t, h}
}

func (r rig) upload(values []float32) accel.Buffer[float32] {
	b, err := accel.Upload(r.h, values)
	require.NoError(r, err)
	return b
}

func (r rig) download(b accel.Buffer[float32]) []float32 {
	values, err := b.Download()
	require.NoError(r, err)
	return values
}

func (r rig) product(p *trial.Problem) []float32 {
	a, b, c := r.upload(p.A), r.upload(p.B), r.upload(slices.Repeat([]float32{nan}, p.M*p.N))
	defer func() { assert.NoError(r, errors.Join(a.Free(), b.Free(), c.Free())) }()
	require.NoError(r, blas.Gemm(r.h, 1, blas.Mat(p.M, p.K, a), blas.Mat(p.K, p.N, b), 0, blas.Mat(p.M, p.N, c)))
	return r.download(c)
}

// framed stores a matrix off any alignment, with NaN between its rows.
func framed(values []float32, cols int, transposed bool) (memory []float32, view func(accel.Buffer[float32]) blas.Matrix[float32]) {
	const offset, gap = 1, 3
	rows := len(values) / cols
	if transposed {
		values, rows, cols = trial.Transposed(values, cols), cols, rows
	}
	memory = slices.Repeat([]float32{nan}, offset+rows*(cols+gap))
	for i := range rows {
		copy(memory[offset+i*(cols+gap):], values[i*cols:][:cols])
	}
	return memory, func(b accel.Buffer[float32]) blas.Matrix[float32] {
		matrix := blas.StridedMat(rows, cols, cols+gap, b.Slice(offset, b.Len()))
		if transposed {
			return matrix.T()
		}
		return matrix
	}
}

func (r rig) close(want, got []float32) {
	for i := range want {
		x, y := float64(want[i]), float64(got[i])
		if near := x == y || math.IsNaN(x) && math.IsNaN(y) || math.Abs(x-y) < 1e-4; !near {
			require.Failf(r, "the results differ", "element %d is %v, and not %v", i, y, x)
		}
	}
}

// keepsItsMeaning tries each way to lay the operands out, with tiles that are split and tiles that are not.
func (r rig) keepsItsMeaning(layouts ...int) {
	const alpha, beta = -0.75, 1.5
	p, before := signed.Make(m, n, k), signed.Make(m, 8, n).A
	p.A[m*k-1] = float32(math.Inf(1)) // in the last row, so the first row of tiles is spared
	after := p.Sequential()
	for i := range after {
		after[i] = alpha*after[i] + beta*before[i]
	}
	for _, layout := range layouts {
		r.Run(fmt.Sprintf("%03b", layout), func(t *testing.T) {
			r := rig{t, r.h}
			a, viewOfA := framed(p.A, k, layout&4 != 0)
			b, viewOfB := framed(p.B, n, layout&2 != 0)
			c, viewOfC := framed(before, n, layout&1 != 0)
			want, _ := framed(after, n, layout&1 != 0)
			result := r.upload(c)
			require.NoError(t, blas.Gemm(r.h, alpha, viewOfA(r.upload(a)), viewOfB(r.upload(b)), beta, viewOfC(result)))
			r.close(want, r.download(result))
		})
	}
}

func TestViewsAndScalarsKeepTheirMeaning(t *testing.T) {
	open(t, "cpu:0", small).keepsItsMeaning(0, 1, 2, 3, 4, 5, 6, 7)
}

// splitsOnlyWhatItCan relies on a rejected tile's having the very bits of the rounded product.
// The last tile is judged with lines of the one before, and shares its fate.
func (r rig) splitsOnlyWhatItCan() {
	const tile, m, n = 128, 16, 3*128 + 13
	for spoilt, want := range map[int][]bool{0: {true, false, false, false}, 2 * tile: {false, false, true, true}, n - 1: {false, false, false, true}} {
		p := signed.Make(m, n, k)
		p.B[spoilt] = float32(math.Inf(1))
		rounded, turned := p.Rounded(), &trial.Problem{M: n, N: m, K: k, A: trial.Transposed(p.B, n), B: trial.Transposed(p.A, k)}
		for lines, got := range map[string][]float32{"column": r.product(p), "row": trial.Transposed(r.product(turned), m)} {
			assert.Zero(r, p.Reference().Compare(got, p.Sequential()).Wrong)
			var alike []bool
			for left := 0; left < n; left += tile {
				alike = append(alike, slices.Equal(got[left:min(left+tile, n)], rounded[left:min(left+tile, n)]))
			}
			assert.Equal(r, want, alike, "%s %d", lines, spoilt)
		}
	}
}

func TestOnlyTheTilesThatNeedItAreRedone(t *testing.T) {
	open(t, "cpu:0", small).splitsOnlyWhatItCan()
}

func TestOnOtherDevices(t *testing.T) {
	if os.Getenv("ACCEL_TEST_THOROUGH") == "" {
		t.Skip("compiling takes seconds; set ACCEL_TEST_THOROUGH=1")
	}
	for _, d := range accel.Devices() {
		if d.Backend == "cpu" {
			continue
		}
		t.Run(d.String(), func(t *testing.T) {
			if !d.Supports(accel.Float64) {
				t.Skip("the kernels need float64")
			}
			r := open(t, d.String(), small)
			r.splitsOnlyWhatItCan()
			r.keepsItsMeaning(0, 6, 3)
		})
	}
}

func TestOnlyLargeProductsOfDefaultHandlesAreSplit(t *testing.T) {
	p := signed.Make(32, 32, k)
	plain := open(t, "cpu:0", small, accel.PlainFloat32()).product(p)
	assert.NotEqual(t, plain, open(t, "cpu:0", small).product(p))
	assert.Equal(t, plain, open(t, "cpu:0", small, accel.AllowTF32()).product(p))
	narrow, shallow := small, small
	narrow.LeastSide, shallow.LeastDepth = p.M+1, p.K+1
	assert.Equal(t, plain, open(t, "cpu:0", narrow).product(p))
	assert.Equal(t, plain, open(t, "cpu:0", shallow).product(p))
}

func TestLackOfMemoryIsNoError(t *testing.T) {
	p, config := signed.Make(256, 256, 512), small
	config.LeastSide = 128
	operands := int64(4 * (len(p.A) + len(p.B) + p.M*p.N))
	ample := open(t, "cpu:0", config)
	split := ample.product(p)
	workspace := ample.h.MemoryStats().Peak - operands
	require.Positive(t, workspace)

	assert.Equal(t, split, open(t, "cpu:0", config, accel.MemoryLimit(operands+workspace/2)).product(p), "in smaller blocks")
	plain := open(t, "cpu:0", config, accel.PlainFloat32()).product(p)
	assert.Equal(t, plain, open(t, "cpu:0", config, accel.MemoryLimit(operands)).product(p))

	config.Workspace = workspace - 1
	bounded := open(t, "cpu:0", config)
	assert.Equal(t, split, bounded.product(p))
	assert.Less(t, bounded.h.MemoryStats().Peak, operands+workspace)
}

func TestAGraphJudgesAnewAndHasOneWorkspace(t *testing.T) {
	r, p := open(t, "cpu:0", small), signed.Make(32, 32, k)
	a, b, c := r.upload(p.A), r.upload(p.B), r.upload(make([]float32, p.M*p.N))
	record := func(products int) (graph *accel.Graph, bytes int64) {
		before := r.h.MemoryStats().InUse
		graph, err := r.h.Record(func(rec *accel.Handle) (err error) {
			for range products {
				err = errors.Join(err, blas.Gemm(rec, 1, blas.Mat(p.M, k, a), blas.Mat(k, p.N, b), 0, blas.Mat(p.M, p.N, c)))
			}
			return err
		})
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, graph.Close()) })
		return graph, r.h.MemoryStats().InUse - before
	}
	_, ofOne := record(1)
	graph, ofThree := record(3)
	assert.Positive(t, ofOne)
	assert.Equal(t, ofOne, ofThree)
	assert.Equal(t, make([]float32, p.M*p.N), r.download(c), "recording writes nothing")

	for _, set := range trial.Named("positive", "wideRange", "subnormalResult") {
		next := set.Make(p.M, p.N, k)
		require.NoError(t, errors.Join(a.CopyFrom(next.A), b.CopyFrom(next.B), graph.Replay(r.h)))
		assert.Equal(t, r.product(next), r.download(c), set.Name)
	}
}

func TestFaultsNameTheirArgument(t *testing.T) {
	r := open(t, "cpu:0", small)
	for freed, name := range []string{"a", "b", "c"} {
		operands := []accel.Buffer[float32]{r.upload(make([]float32, 16*k)), r.upload(make([]float32, 16*k)), r.upload(make([]float32, 16*16))}
		require.NoError(t, operands[freed].Free())
		err := blas.Gemm(r.h, 1, blas.Mat(16, k, operands[0]), blas.Mat(k, 16, operands[1]), 0, blas.Mat(16, 16, operands[2]).T())
		require.ErrorIs(t, err, accel.ErrClosed)
		failure, _ := errors.AsType[*accel.Error](err)
		assert.Equal(t, [2]string{"blas.Gemm", name}, [2]string{failure.Op, failure.Arg})
	}
}

func TestWithNoAlphaTheFactorsAreNotRead(t *testing.T) {
	r := open(t, "cpu:0", small)
	a, c := blas.Mat(16, k, r.upload(slices.Repeat([]float32{nan}, 16*k))), r.upload(slices.Repeat([]float32{1}, 16*16))
	require.NoError(t, blas.Gemm(r.h, 0, a, a.T(), 2, blas.Mat(16, 16, c)))
	assert.Equal(t, slices.Repeat([]float32{2}, 16*16), r.download(c))
}
