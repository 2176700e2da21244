package child

import (
	"runtime/debug"
	"slices"
)

// Race reports whether this process, and so each child, runs under the race detector.
func Race() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
