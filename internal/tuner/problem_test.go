package tuner

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

func openCPU(t *testing.T, level int) *accel.Handle {
	h, err := accel.Open("cpu:cpu:0", accel.DebugLevel(level))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

// The CPU's tuned code stands for a kernel that is right, and then for some that are not.
func TestProblemsTellRightFromWrong(t *testing.T) {
	h, reference := openCPU(t, 0), openCPU(t, 2)
	for _, types := range owngemm.Pairs() {
		for _, s := range edgeShapes {
			p, err := newProblem(h, reference, types, s)
			require.NoError(t, err)
			check := func(spoil func(*driver.Gemm)) error {
				g := p.gemm
				spoil(&g)
				return p.check(func() error { return (*engine.Handle)(h).Gemm(&g, &p.operands) })
			}
			assert.NoError(t, check(func(*driver.Gemm) {}), "%v %+v", types, s)
			assert.ErrorIs(t, check(func(g *driver.Gemm) { g.M-- }), errWrong)
			assert.ErrorIs(t, check(func(g *driver.Gemm) { g.Beta++ }), errWrong)
			if s.k > 0 {
				assert.ErrorIs(t, check(func(g *driver.Gemm) { g.K-- }), errWrong)
			}
			p.free()
		}
	}
	assert.Zero(t, h.MemoryStats().Buffers+reference.MemoryStats().Buffers)
}

func TestTimedShapesStayInTheirClass(t *testing.T) {
	for _, class := range owngemm.Classes() {
		for _, s := range shapesOf(class) {
			assert.Equal(t, class, owngemm.ClassOf(s.m, s.n, s.k))
		}
	}
	assert.Greater(t, len(shapesOf(owngemm.Large)), 1)
}
