//go:build cuda || rocm || !(cpu || opencl || sycl || cnnl || ascend)

package conformance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/double"
)

// runOnDouble runs the suite on a test double that the process has been pointed at, and checks
// that it was used by the vendor's rules and left with nothing.
func runOnDouble(t *testing.T, filter, dir string) {
	controls, err := double.OpenControls(dir)
	require.NoError(t, err)
	selector, err := accel.ParseFilter(filter)
	require.NoError(t, err)
	device, err := accel.Select(selector)
	require.NoError(t, err)
	target := &target{name: device.String(), device: device}
	target.run(t)
	assert.Zero(t, target.results["unsupported"])
	assert.Empty(t, controls.Violations())
	assert.Zero(t, controls.Live())
}
