package child

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// Libraries returns the paths of the shared libraries in this process. It skips the test on a
// system that does not list them.
func Libraries(t *testing.T) (paths []string) {
	t.Helper()
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Skip(err)
	}
	for line := range strings.Lines(string(maps)) {
		if _, path, _ := strings.Cut(strings.TrimSpace(line), "/"); strings.Contains(path, ".so") {
			paths = append(paths, "/"+path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
