//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package kernels

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/oclgrind"
	"github.com/accel/accel/ops/internal/formula"
	"github.com/accel/accel/ops/internal/task"
)

// The simulator is slow, so the passes are given spans that only large arrays would get. All work in place.
func TestKernelsThatShareMemoryDoNotRace(t *testing.T) {
	oclgrind.Run(t, func(simulator *accel.Handle, _ func() string) {
		cpu, err := accel.Open("cpu")
		require.NoError(t, err)
		defer cpu.Close()
		for _, shape := range []struct {
			rows, cols, span int
			transposed       bool
		}{{2, 300, 256, false}, {17, 70, 70, true}} {
			run := func(h *accel.Handle) [][]float32 {
				p := passes{t, h, rand.New(rand.NewPCG(1, 2))}
				x := p.array(shape.rows, shape.cols)
				if shape.transposed {
					x = p.array(shape.cols, shape.rows).T()
				}
				return p.runAll(x, shape.span)
			}
			want := run(cpu)
			for i, got := range run(simulator) {
				require.InDeltaSlice(t, want[i], got, 1e-3, "result %d for %v", i, shape)
			}
		}
	}, "OCLGRIND_BUILD_OPTIONS=-cl-opt-disable") // it lacks instructions that optimising brings in
}

type passes struct {
	*testing.T
	h      *accel.Handle
	random *rand.Rand
}

func (p passes) array(rows, cols int) task.Array {
	values := make([]float32, rows*cols)
	for i := range values {
		values[i] = p.random.Float32()
	}
	data, err := accel.Upload(p.h, values)
	require.NoError(p, err)
	return task.Dense(engine.Buffer[float32](data).View(), driver.Float32, rows, cols)
}

func (p passes) runAll(x task.Array, span int) (results [][]float32) {
	h, m, parts := (*engine.Handle)(p.h), Machine(driver.Float32), task.Cover(x.Cols, span)
	keep := func(a task.Array) {
		values, err := buffer[float32](a.Data).Download()
		require.NoError(p, err)
		results = append(results, values)
	}
	require.NoError(p, m.Scan(h, task.Scanning{Span: x.Cols, X: x, Dst: x}))
	keep(x)

	stages := []task.Stage{task.Measure | task.Finish}
	if parts > 1 {
		stages = []task.Stage{task.Measure, task.Finish}
	}
	dy, gain, gainSums := p.array(x.Rows, x.Cols), p.array(1, x.Cols), p.array(1, x.Cols)
	trends := p.array(x.Rows*parts, engine.SizeOf[formula.Trends[float32]]()/driver.Float32.Size())
	for _, n := range []task.Normalization{
		{Normalizer: formula.LayerNorm, Gain: gain},
		{Normalizer: formula.LogSoftmax},
		{Normalizer: formula.LayerNorm, Dy: dy, Gain: gain, GainSums: gainSums, Band: x.Rows},
	} {
		n.X, n.Dst, n.Span, n.Trends, n.Epsilon = x, x, span, trends, 1
		for _, n.Stage = range stages {
			require.NoError(p, m.Normalize(h, n))
		}
		keep(x)
	}
	keep(gainSums)

	best := p.array(x.Rows, 3)
	require.NoError(p, m.Select(h, task.Selection{Fold: formula.Greatest, K: best.Cols, X: x, Values: best}))
	keep(best)
	return results
}
