package blaskernel

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel/kernel/launch"
)

// Many GPUs lack float64, and refuse a kernel that names it even where that is never reached.
func TestOnlyKernelsForFloat64NeedIt(t *testing.T) {
	wide, needs := regexp.MustCompile(`float64|complex128`), regexp.MustCompile(`\bf64\b`)
	for _, k := range []*launch.Kernel{
		&accelKernelLaunchBlend, &accelKernelLaunchSolve, &accelKernelLaunchMultiply, &accelKernelLaunchSubstitute,
		&accelKernelLaunchProductsOfDots, &accelKernelLaunchProductsOfFew, &accelKernelLaunchProductsOfBlocks, &accelKernelLaunchProductsOfStrips,
		&accelKernelLaunchSolveColumn, &accelKernelLaunchBlendDirectly, &accelKernelLaunchAddParts, &accelKernelLaunchHalfTimesVector,
		&accelKernelLaunchDot, &accelKernelLaunchDotPacks, &accelKernelLaunchSizes, &accelKernelLaunchSquares, &accelKernelLaunchRoot,
		&accelKernelLaunchLargest, &accelKernelLaunchUpdate, &accelKernelLaunchUpdatePacks, &accelKernelLaunchExchange,
	} {
		for _, instance := range k.Instances() {
			if name := k.Name + instance.For.String(); !wide.MatchString(name) {
				assert.False(t, needs.MatchString(instance.Code), name)
			}
		}
	}
}
