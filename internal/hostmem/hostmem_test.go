package hostmem

import (
	"math"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
)

const mib = 1 << 20

func TestBudgetCountsTheRestOfTheProcess(t *testing.T) {
	other := int64(100 * mib)
	b := budget{ceilings: func(reserved int64) []ceiling {
		return []ceiling{{limit: math.MaxInt64}, {limit: 1024 * mib, used: reserved + other}}
	}}
	const room = (1024 - 64 - 100) * mib
	assert.ErrorIs(t, b.reserve(room+1), driver.ErrOutOfMemory)
	require.NoError(t, b.reserve(room))
	assert.ErrorIs(t, b.reserve(1), driver.ErrOutOfMemory)

	b.release(room)
	other += mib
	assert.ErrorIs(t, b.reserve(room), driver.ErrOutOfMemory)
	assert.NoError(t, b.reserve(room-mib))
}

func TestSmallReservationsSeldomMeasure(t *testing.T) {
	measurements := 0
	b := budget{ceilings: func(reserved int64) []ceiling {
		measurements++
		return []ceiling{{limit: 1024 * mib, used: reserved}}
	}}
	for range 1000 {
		require.NoError(t, b.reserve(4096))
	}
	assert.Equal(t, 1, measurements)
}

func TestNothingBeyondTheLimitIsGranted(t *testing.T) {
	require.Positive(t, Limit())
	for _, size := range []int{int(min(Limit(), math.MaxInt)), math.MaxInt} {
		_, err := Alloc(size)
		assert.ErrorIs(t, err, driver.ErrOutOfMemory)
	}
}

func TestBlocksAreAlignedAndReturnTheirReservation(t *testing.T) {
	for _, size := range []int{0, 1, minMapped - 1, minMapped, 5*mib + 3} {
		block, err := Alloc(size)
		require.NoError(t, err)
		bytes := block.Bytes()
		require.Len(t, bytes, size)
		if size > 0 {
			assert.Zero(t, uintptr(unsafe.Pointer(&bytes[0]))%Alignment)
			bytes[0], bytes[size-1] = 1, 1
		}
		assert.EqualValues(t, size, process.reserved)
		require.NoError(t, block.Free())
		assert.Zero(t, process.reserved)
		assert.Zero(t, heapBlocks.Load())
	}
}
