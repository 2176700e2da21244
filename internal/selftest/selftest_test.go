package selftest

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
)

func openCPU(t *testing.T, options ...accel.Option) *accel.Handle {
	t.Helper()
	h, err := accel.Open("cpu:0", options...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

func TestCPUPassesAtEveryLevelAndKeepsNoMemory(t *testing.T) {
	for level := range 3 {
		h := openCPU(t, accel.DebugLevel(level))
		results := Run(h)
		require.Len(t, results, 12)
		for _, r := range results {
			assert.Equal(t, Result{Name: r.Name, Outcome: Passed}, r, "level %d", level)
		}
		assert.Zero(t, h.MemoryStats().InUse)
		assert.Zero(t, h.MemoryStats().Pinned)
	}
}

func TestFailuresKeepTheirCause(t *testing.T) {
	h := openCPU(t, accel.MemoryLimit(6000)) // room for the int8 A, and not for the rest
	for _, r := range Run(h) {
		assert.Equal(t, Failed, r.Outcome, r.Name)
		assert.ErrorIs(t, r.Err, accel.ErrOutOfMemory, r.Name)
	}
	assert.Zero(t, h.MemoryStats().InUse)
}

func TestUnsupportedIsNoFailure(t *testing.T) {
	assert.Equal(t, Unsupported, OutcomeOf(&accel.Error{Status: accel.ErrUnsupported}))
}

func TestVerifyRefusesAnUnwrittenResult(t *testing.T) {
	h := openCPU(t)
	for _, pair := range Pairs {
		p, err := pair.Prepare(h, 3, 2, 5)
		require.NoError(t, err)
		assert.ErrorContains(t, p.Verify(2), "element (0, 0) of a 3×2 product", pair.String())
	}
}

func TestVerifyRefusesLoweredPrecision(t *testing.T) {
	prepared, err := pairOf(f32, f32).Prepare(openCPU(t), 8, 8, 80)
	require.NoError(t, err)
	p := prepared.(*product[float32, float32])
	a, err := p.a.device.Download()
	require.NoError(t, err)
	for i, x := range a {
		a[i] = math.Float32frombits((math.Float32bits(x) + 1<<12) &^ (1<<13 - 1)) // to TF32
	}
	require.NoError(t, p.a.device.CopyFrom(a))
	require.NoError(t, p.Multiply())
	assert.ErrorContains(t, p.Verify(8), "should be")
}

func TestVerifyFindsAnErrorOfOneInTheLastCorner(t *testing.T) {
	const m, n, k = 600, 20, 500 // A is longer than its cycle
	prepared, err := pairOf(i8, i32).Prepare(openCPU(t), m, n, k)
	require.NoError(t, err)
	p := prepared.(*product[int8, int32])
	require.NoError(t, p.Multiply())
	require.NoError(t, p.Verify(4))

	corner := p.c.Slice(m*n-1, m*n)
	value, err := corner.Download()
	require.NoError(t, err)
	require.NoError(t, corner.CopyFrom([]int32{value[0] + 1}))
	assert.ErrorContains(t, p.Verify(4), "element (599, 19)")
}

func TestExpectNamesTheWrongElement(t *testing.T) {
	buffer, err := accel.Upload(openCPU(t), []uint32{1, 2, 3})
	require.NoError(t, err)
	assert.EqualError(t, expect(buffer, []uint32{1, 2, 4}), "element 2 is 0x3, and should be 0x4")
}

func TestSample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	assert.ElementsMatch(t, []int{0, 1, 2, 3, 4}, sample(random, 5, 9))
	assert.Len(t, sample(random, 100, 7), 7)
	assert.Subset(t, []int{0}, sample(random, 1, 7))
}
