package untuned

import (
	"os"
	"os/exec"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/internal/tunefile"
)

func TestOnlyATestCanNameAFile(t *testing.T) {
	for name, c := range map[string]struct{ inherited, want string }{"user": {"", ""}, "test": {"1", "mine.json"}} {
		t.Run(name, func(t *testing.T) {
			if child.Run(t, inherited+"="+c.inherited, tunefile.Variable+"=mine.json") {
				assert.Equal(t, c.want, tunefile.Path())
			}
		})
	}
}

func TestEveryTestThatCanMultiplyImportsThis(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	internal := path.Dir(reflect.TypeFor[tunefile.Key]().PkgPath())
	list := exec.CommandContext(t.Context(), "go", "list", "-test", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../../...")
	list.Stderr = os.Stderr
	output, err := list.Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(output)) {
		if packages := strings.Fields(line); strings.HasSuffix(packages[0], ".test") && slices.Contains(packages, internal+"/owngemm") {
			assert.True(t, slices.Contains(packages, internal+"/untuned"), packages[0])
		}
	}
}
