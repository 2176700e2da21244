package hostmem

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/accel/accel/driver"
)

func TestResourceLimitsLeaveTheProgramRoom(t *testing.T) {
	const allowed, blockSize = 512 * mib, 16 * mib
	size := measure()
	for name, c := range map[string]struct {
		resource int
		used     int64
	}{"address space": {unix.RLIMIT_AS, size.virtual}, "data": {unix.RLIMIT_DATA, size.data}} {
		t.Run(name, func(t *testing.T) {
			limit := c.used + allowed
			if limit > Limit() {
				t.Skip("a lower limit is in force")
			}
			var old unix.Rlimit
			require.NoError(t, unix.Getrlimit(c.resource, &old))
			require.NoError(t, unix.Setrlimit(c.resource, &unix.Rlimit{Cur: uint64(limit), Max: old.Max}))
			t.Cleanup(func() { require.NoError(t, unix.Setrlimit(c.resource, &old)) })
			if softLimit(c.resource) != limit {
				t.Skip("the limit was ignored, as it is by emulators")
			}
			assert.Equal(t, limit, Limit())

			granted := 0
			for ; granted < allowed; granted += blockSize {
				block, err := Alloc(blockSize)
				if err != nil {
					assert.ErrorIs(t, err, driver.ErrOutOfMemory)
					break
				}
				defer block.Free()
			}
			assert.Positive(t, granted)
			assert.LessOrEqual(t, granted, allowed-64*mib)
		})
	}
}
