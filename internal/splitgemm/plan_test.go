package splitgemm

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/internal/splitgemm/trial"
)

func TestBlocksKeepToTheWorkspace(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		m, n, k := Usual.LeastSide+random.IntN(1<<random.IntN(21)), Usual.LeastSide+random.IntN(1<<15), Usual.LeastDepth+random.IntN(1<<13)
		blocks := planOf(&Usual, m, n, k).within(Usual.Workspace, Usual.LeastSide)
		require.NotEmpty(t, blocks, "%d×%d×%d", m, n, k)
		for _, block := range blocks {
			require.LessOrEqual(t, block.bytes(), Usual.Workspace)
			require.GreaterOrEqual(t, min(block.m, block.n), Usual.LeastSide)
			require.LessOrEqual(t, block.slice, Usual.Slice)
			require.GreaterOrEqual(t, block.slice*block.slices, k)
		}
	}
	assert.Empty(t, planOf(&Usual, 4096, 4096, 4096).within(1<<20, Usual.LeastSide))
}

func TestADeepProductIsAddedUpInEvenStretches(t *testing.T) {
	for k, want := range map[int]int{512: 512, 4111: 4224, 8000: 8064, 8192: 4096, 10000: 5120, 16384: 4096} {
		assert.Equal(t, want, planOf(&Usual, tileSide, tileSide, k).stretch(), "k = %d", k)
	}
}

func TestTheSampleTakesOneRunFromEachGroup(t *testing.T) {
	for bits := range uint8(4) {
		var want, places []int
		for l := range 1024 {
			if place, chosen := (pieces{sampleBits: bits}).sample(l); chosen {
				places = append(places, place)
			}
			if l < 1024>>bits {
				want = append(want, l)
			}
		}
		assert.Equal(t, want, places)
	}
}

// With beta = 1, an element that is computed twice or never shows.
func TestAProductThatFailsMidwayIsFinishedPlainly(t *testing.T) {
	const productsInABlock = 2 + shallowest/sliceUnit
	p := trial.Named("integers")[0].Make(tileSide+8, tileSide+8, shallowest)
	config := usualAt(p.K)
	config.LeastSide, config.Workspace = tileSide, planOf(&config, tileSide, tileSide, p.K).bytes()
	want := p.Sequential() // exact
	for i := range want {
		want[i]++
	}
	for failingBlock := range 4 {
		calls, plainCalls := 0, 0
		got := newRig(t).run(config, func(h *engine.Handle, in driver.ElementType, alpha float64, a, b matrix.Layout, beta float64, c matrix.Layout) error {
			if in == driver.Float32 {
				plainCalls++
			} else if calls++; calls > failingBlock*productsInABlock+2 {
				return driver.ErrOutOfMemory
			}
			return submit(h, in, alpha, a, b, beta, c)
		}, p, 1)
		require.Equal(t, want, got, "block %d", failingBlock)
		require.NotZero(t, plainCalls)
	}
}
