// Package double builds and controls test doubles of the vendors' C libraries, whose source is in
// testdata/double. They let tests run a real binding with no hardware, and prove nothing about
// the hardware itself. They need 64-bit Linux and a cc that is GCC.
//
// A build is a folder of vendor libraries that all depend on one core, which holds the devices,
// queues and [Controls]. Each process that loads it gets a state of its own.
package double

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	coreLibrary = "libdouble.so"
	sourceCopy  = "src"
)

// startDir is read before any test can change it.
var startDir, _ = os.Getwd()

// Supported returns why doubles cannot be built here, or nil.
func Supported() error {
	if runtime.GOOS != "linux" || strconv.IntSize != 64 {
		return errors.New("the test doubles need 64-bit Linux")
	}
	output, err := exec.Command("cc", "-dumpmachine").Output()
	if err != nil {
		return fmt.Errorf("the test doubles need a C compiler: %w", err)
	}
	// Under an emulator, cc is the host's.
	machines := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}
	if machine, known := machines[runtime.GOARCH]; !known || !strings.HasPrefix(string(output), machine) {
		return fmt.Errorf("the test doubles cannot be built for %s by a cc for %s", runtime.GOARCH, strings.TrimSpace(string(output)))
	}
	return nil
}

func buildForTest(tb testing.TB, buildIn func(dir string) error) (dir string) {
	tb.Helper()
	if err := Supported(); err != nil {
		tb.Skip(err)
	}
	dir = tb.TempDir()
	require.NoError(tb, buildIn(dir))
	return dir
}

// library is one shared object to build.
type library struct {
	name    string
	folders []string // of its C files, in testdata/double
	flags   []string
}

// build compiles the core and then the libraries, which do not export the omitted symbols.
func build(dir string, libraries []library, omit []string) error {
	cc, err := exec.LookPath("cc")
	if err != nil {
		return err
	}
	if err := copySource(filepath.Join(dir, sourceCopy)); err != nil {
		return err
	}
	// The core has no soname, so the libraries need it by its path: they work when copied
	// elsewhere, and two builds in one process stay apart. Its threads outlive any dlclose.
	core := library{coreLibrary, []string{"common"}, []string{"-O2", "-fopenmp-simd", "-Wl,-z,nodelete", "-lm", "-ldl"}}
	if err := core.compile(cc, dir); err != nil {
		return err
	}
	flags := []string{filepath.Join(dir, coreLibrary)}
	if len(omit) > 0 {
		script := filepath.Join(dir, sourceCopy, "omit.map")
		if err := os.WriteFile(script, []byte("{ local: "+strings.Join(omit, "; ")+"; };"), 0o600); err != nil {
			return err
		}
		flags = append(flags, "-Xlinker", "--version-script="+script)
	}
	errs := make([]error, len(libraries))
	var group sync.WaitGroup
	for i, l := range libraries {
		l.flags = slices.Concat(l.flags, flags, []string{"-Wl,-soname," + l.name})
		group.Go(func() { errs[i] = l.compile(cc, dir) })
	}
	group.Wait()
	return errors.Join(errs...)
}

// copySource reads the files in Go, which tells go test that its cached results depend on them.
func copySource(to string) error {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		source := filepath.Join(dir, "testdata", "double")
		if _, err := os.Stat(source); err == nil {
			return os.CopyFS(to, os.DirFS(source))
		}
	}
	return fmt.Errorf("no testdata/double in or above %s", startDir)
}

func (l library) compile(cc, dir string) error {
	args := []string{
		"-shared", "-fPIC", "-pthread", "-pipe", "-fwrapv", "-Wall", "-Wl,-z,defs,-Bsymbolic", "-D_GNU_SOURCE",
		"-o", filepath.Join(dir, l.name),
		define("DOUBLE_DIR", strconv.Quote(dir)),
		define("DOUBLE_CC", strconv.Quote(cc)),
		define("DOUBLE_PATH", strconv.Quote(os.Getenv("PATH"))),
		define("DOUBLE_PRELUDE", strconv.Quote(filepath.Join(dir, sourceCopy, "compiler", "prelude.h"))),
	}
	for _, folder := range l.folders {
		folder = filepath.Join(dir, sourceCopy, folder)
		entries, err := os.ReadDir(folder)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".c" {
				args = append(args, filepath.Join(folder, entry.Name()))
			}
		}
	}
	if output, err := exec.Command(cc, append(args, l.flags...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("building %s: %w\n%s", l.name, err, output)
	}
	return nil
}

func define(name string, value any) string { return fmt.Sprintf("-D%s=%v", name, value) }

func cBool(b bool) int32 {
	if b {
		return 1
	}
	return 0
}
