// Package device opens the device of a benchmark.
package device

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
)

// Open returns a handle that lasts as long as t, which it skips if no device matches.
func Open(t testing.TB, filter string, options ...accel.Option) *accel.Handle {
	h, err := accel.Open(filter, options...)
	if errors.Is(err, accel.ErrNoDevice) {
		t.Skip(err)
	}
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	t.Logf("%s: %s, %s", h.Device(), h.Device().Name, h.Device().Runtime)
	return h
}
