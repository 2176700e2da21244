//go:build linux && !android && (amd64 || arm64)

package dl

import (
	"cmp"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var testdata, _ = filepath.Abs("testdata")

// compile builds a file of testdata as the shared library at path.
func compile(t *testing.T, source, path string, flags ...string) string {
	t.Helper()
	cc := strings.Fields(cmp.Or(os.Getenv("CC"), "cc"))
	if _, err := exec.LookPath(cc[0]); err != nil {
		t.Skip(err)
	}
	text, err := os.Open(filepath.Join(testdata, source)) // in Go, so that go test's cache sees it
	require.NoError(t, err)
	defer text.Close()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	cmd := exec.Command(cc[0], append(append(cc[1:], "-shared", "-fPIC", "-O1", "-o", path, "-xc", "-", "-xnone"), flags...)...)
	cmd.Stdin = text
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	skipIfForeign(t, path)
	return path
}

// skipIfForeign skips under an emulator whose C compiler is the host's.
func skipIfForeign(t *testing.T, path string) {
	file, err := elf.Open(path)
	require.NoError(t, err)
	defer file.Close()
	if file.Machine != map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH] {
		t.Skip("set CC to a C compiler for " + runtime.GOARCH)
	}
}

// bindFrom builds a file of testdata and binds the symbols to it.
func bindFrom(t *testing.T, source string, symbols ...Symbol) {
	t.Helper()
	t.Setenv(override, compile(t, source, filepath.Join(t.TempDir(), "lib.so")))
	_, err := Load(Spec{Override: override, Symbols: symbols})
	require.NoError(t, err)
}

const override = "ACCEL_TEST_LIBRARY"
