package driver

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// A callback of Record, Lend or Access can return one.
func TestANilErrorPointerDoesNotPanic(t *testing.T) {
	var err error = (*Error)(nil)
	assert.NotPanics(t, func() { assert.Equal(t, ErrUnknown, StatusOf(err)) })
	assert.NotPanics(t, func() { assert.ErrorContains(t, Annotate(err, "cpu", "Record"), "Record") })
}
