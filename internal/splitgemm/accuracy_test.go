package splitgemm

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/splitgemm/trial"
)

var (
	side  = flag.Int("side", 32, "the rows and columns of the modelled products")
	depth = flag.Int("depth", Usual.LeastDepth, "their k")
)

// rig runs products on the CPU, whose memory a model can read.
type rig struct {
	*testing.T
	h *accel.Handle
}

func newRig(t *testing.T) rig {
	h, err := accel.Open("cpu:0")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return rig{t, h}
}

// usualAt has no fewer slices in a shallow product than Usual has in any.
func usualAt(k int) Config {
	config := Usual
	config.Slice = min(Usual.Slice, roundUp(k*Usual.Slice/Usual.LeastDepth, sliceUnit))
	return config
}

// run returns a·b + beta·c, where c starts as ones.
func (r rig) run(config Config, multiply multiplier, p *trial.Problem, beta float64) []float32 {
	upload := func(rows, cols int, values []float32) matrix.Layout {
		b, err := accel.Upload(r.h, values)
		require.NoError(r, err)
		return matrix.New(engine.Buffer[float32](b).View(), singleSize, rows, cols, cols)
	}
	c := upload(p.M, p.N, slices.Repeat([]float32{1}, p.M*p.N))
	require.NoError(r, gemm((*engine.Handle)(r.h), &config, multiply, 1, upload(p.M, p.K, p.A), upload(p.K, p.N, p.B), beta, c))
	result, err := buffer[float32](c.Data).Download()
	require.NoError(r, err)
	return result
}

// holdsOnHopper runs the real kernels around the model of the matrix units.
func (r rig) holdsOnHopper(p *trial.Problem, served bool) {
	redone = 0
	c := p.Reference().Compare(r.run(usualAt(p.K), onHopper, p, 0), p.Sequential())
	r.Logf("error: largest %.2g against %.2g, RMS %.2g against %.2g", c.Split.Largest, c.Plain.Largest, c.Split.RMS, c.Plain.RMS)
	assert.Zero(r, c.Wrong)
	assert.LessOrEqual(r, c.Ratio(), 1.0)
	if served {
		assert.Zero(r, redone, "it was not split")
	}
}

func TestNoLessAccurateThanSGEMMOnAModelOfHopper(t *testing.T) {
	for _, set := range trial.Sets() {
		k := *depth
		if !set.Served {
			k /= 2 // which has as many slices, and the CPU is slow to redo a tile
		}
		t.Run(set.Name, func(t *testing.T) { newRig(t).holdsOnHopper(set.Make(*side, *side, k), set.Served) })
	}
}

// Units are powers of two, so the error depends on where the data lie between two of them.
func TestAccuracyAcrossABinade(t *testing.T) {
	const steps = 4
	for _, set := range trial.Named("signed", "nearlyConstant") {
		p := set.Make(*side, *side, *depth)
		for i := 1; i < steps; i++ {
			for _, operand := range [][]float32{p.A, p.B} {
				for i := range operand {
					operand[i] *= float32(math.Exp2(1.0 / steps))
				}
			}
			t.Run(fmt.Sprint(set.Name, i), func(t *testing.T) { newRig(t).holdsOnHopper(p, true) })
		}
	}
}

// The errors of a whole product would hide those of one line.
func TestALineThatCancelsIsNotSplit(t *testing.T) {
	r, p := newRig(t), trial.Named("cancellingInOneRow")[0].Make(*side, *side, shallowest)
	assert.Equal(t, p.Rounded()[:p.N], r.run(usualAt(p.K), submit, p, 0)[:p.N], "a row")
	p = &trial.Problem{M: p.N, N: p.M, K: p.K, A: trial.Transposed(p.B, p.N), B: trial.Transposed(p.A, p.K)}
	assert.Equal(t, trial.Transposed(p.Rounded(), p.N)[:p.M], trial.Transposed(r.run(usualAt(p.K), submit, p, 0), p.N)[:p.M], "a column")
}

// In one of these runs of k the sample holds the term, and makes |A|·|B| seem four times as large.
func TestOneDominantTermIsNotSplit(t *testing.T) {
	for back := 1; back <= Usual.Sample; back++ {
		p := trial.Named("nearlyConstant")[0].Make(*side, *side, shallowest)
		l := p.K - back*run
		for i := range *side {
			p.A[i*p.K+l] *= 1900
			p.B[l*p.N+i] *= 1900
		}
		assert.Equal(t, p.Rounded(), newRig(t).run(usualAt(p.K), submit, p, 0), "step %d", l)
	}
}

func TestSumsThatMayOverflowAreAddedInOrder(t *testing.T) {
	p := trial.Named("overflowing")[0].Make(*side, *side, *depth/2)
	plain := p.Sequential()
	require.NotZero(t, p.Reference().Compare(p.Rounded(), plain).Wrong, "some overflow only on the way")
	assert.Equal(t, plain, newRig(t).run(usualAt(p.K), submit, p, 0))
}

func TestAnOverflowMeetsAnInfinityOfItsOwnLine(t *testing.T) {
	p := trial.Named("signed")[0].Make(*side, *side, shallowest)
	copy(p.A, []float32{math.MaxFloat32, math.MaxFloat32, float32(math.Inf(-1))})
	copy(p.B, slices.Repeat([]float32{1}, 3*p.N))
	plain := p.Sequential()
	require.True(t, math.IsNaN(float64(plain[0])))
	assert.Zero(t, p.Reference().Compare(newRig(t).run(usualAt(p.K), submit, p, 0), plain).Wrong)
}

func TestTheTrialSeesWhatIsWrong(t *testing.T) {
	p := trial.Named("signed")[0].Make(8, 8, 64)
	plain, spoilt := p.Sequential(), p.Sequential()
	spoilt[0] += 1e-5
	c := p.Reference().Compare(spoilt, plain)
	assert.Greater(t, c.Ratio(), 2.0)
	assert.Zero(t, c.Wrong)
	spoilt[1], spoilt[2], spoilt[3] = float32(math.NaN()), float32(math.Inf(1)), 0
	assert.Equal(t, 3, p.Reference().Compare(spoilt, plain).Wrong)
}
