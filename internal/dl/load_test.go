//go:build linux && !android && (amd64 || arm64)

package dl

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/child"
)

// sample is a search for a library that says which copy it is.
type sample struct {
	Spec
	id func() int32
}

const newer, older, bare = "libsample.so.2", "libsample.so.1", "libsample.so"

func newSample(folders ...string) *sample {
	s := &sample{Spec: Spec{Title: "Sample", Override: override, Names: []string{newer, older, bare}, Folders: folders, Missing: driver.ErrUnsupported}}
	s.Symbols = []Symbol{Func0(&s.id, "id")}
	return s
}

func place(t *testing.T, id int, path ...string) string {
	return compile(t, "identity.c", filepath.Join(path...), fmt.Sprint("-DID=", id))
}

func (s *sample) finds(t *testing.T, id int) (path string) {
	t.Helper()
	path, err := Load(s.Spec)
	require.NoError(t, err)
	assert.EqualValues(t, id, s.id(), path)
	return path
}

func (s *sample) fails(t *testing.T, words ...string) {
	t.Helper()
	_, err := Load(s.Spec)
	require.ErrorIs(t, err, s.Missing)
	for _, word := range words {
		assert.ErrorContains(t, err, word)
	}
}

func TestABetterNameWinsOverAnEarlierFolder(t *testing.T) {
	first, last := t.TempDir(), filepath.Join(t.TempDir(), "Données de Zoë [1]")
	s := newSample(first, last)
	assert.Equal(t, place(t, 1, first, bare), s.finds(t, 1))
	assert.Equal(t, place(t, 2, last, older), s.finds(t, 2))
	assert.Equal(t, place(t, 3, first, older), s.finds(t, 3))
	assert.Equal(t, place(t, 4, last, newer), s.finds(t, 4))
}

func TestSymbols(t *testing.T) {
	dir := t.TempDir()
	place(t, 1, dir, newer)
	s := newSample(dir)
	s.Symbols = []Symbol{Func0(&s.id, "id_v3", "id_v2", "id")}
	s.finds(t, 100)

	optional := func() int32 { return 0 }
	s.Symbols = []Symbol{Func0(&optional, "absent").Optional(), Func0(&s.id, "id").Optional()}
	s.finds(t, 1)
	assert.Nil(t, optional)

	s.Symbols = []Symbol{Func0(&s.id, "absent_v2", "absent")}
	s.fails(t, "Sample is unusable", filepath.Join(dir, newer), "lacks absent_v2 and absent")
}

func TestTheOverrideReplacesTheSearch(t *testing.T) {
	usual, chosen, empty := t.TempDir(), filepath.Join(t.TempDir(), "é [x] *"), t.TempDir()
	place(t, 1, usual, newer)
	place(t, 2, chosen, older)
	file := place(t, 3, chosen, "any name")
	s := newSample(usual)
	for value, id := range map[string]int{"": 1, chosen: 2, file: 3, empty + "::/no/such/folder:" + chosen + ":": 2} {
		t.Setenv(override, value)
		s.finds(t, id)
	}
	t.Setenv(override, empty)
	s.fails(t, "not found", empty, "as "+override+" says")

	t.Chdir(usual)
	for _, relative := range []string{".", newer, "./" + newer, chosen + ":lib"} {
		t.Setenv(override, relative)
		s.fails(t, override, "not an absolute path")
	}
}

func TestFoldersExpand(t *testing.T) {
	root := filepath.Join(t.TempDir(), "café [*] $HOME")
	place(t, 1, root, "lib", newer)
	t.Setenv("SAMPLE_HOME", root)
	newSample("$SAMPLE_UNSET/lib", "$SAMPLE_HOME/lib").finds(t, 1)
	assert.Empty(t, expand("$SAMPLE_UNSET/lib"))

	t.Setenv("CONDA_PREFIX", root)
	newSample().finds(t, 1)
}

func TestTheLatestVersionOfAPatternWins(t *testing.T) {
	root := t.TempDir()
	t.Setenv("SAMPLE_HOME", root)
	for i, version := range []string{"9.2", "12", "12.1", "12.9", "12.10", "13.0"} {
		place(t, i, root, "sdk-"+version, "lib", newer)
		newSample("$SAMPLE_HOME/sdk-*/lib").finds(t, i)
		newSample(root+"/sdk-*/lib").finds(t, i)
	}
}

func TestTheErrorListsWhatWasTried(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("LD_LIBRARY_PATH", "/from/the/variable")
	s := newSample(dir)
	s.fails(t, "Sample not found", newer+", "+older+", "+bare, "/from/the/variable", systemSearch, dir, "set "+override)

	require.NoError(t, os.WriteFile(filepath.Join(dir, newer), []byte("not a library"), 0o600))
	dependency := compile(t, "identity.c", filepath.Join(t.TempDir(), "dependency.so"), "-DID=0", "-Wl,-soname,libgone.so.7")
	compile(t, "identity.c", filepath.Join(dir, older), "-DID=1", "-Wl,--no-as-needed", dependency)
	s.fails(t, "Sample is unusable", filepath.Join(dir, newer)+": ", filepath.Join(dir, older)+": libgone.so.7")

	place(t, 2, dir, bare)
	s.finds(t, 2)
}

func TestARejectedLibraryIsUnloaded(t *testing.T) {
	first, last := t.TempDir(), t.TempDir()
	rejected := place(t, 1, first, newer)
	s := newSample(first, last)
	s.Accept = func() error {
		if s.id() == 1 {
			return errors.New("it is a stub")
		}
		return nil
	}
	s.fails(t, rejected+": it is a stub")
	accepted := place(t, 2, last, newer)
	s.finds(t, 2)
	assert.Contains(t, child.Libraries(t), accepted)
	assert.NotContains(t, child.Libraries(t), rejected)
}

func TestCompanionsLoadFromBesideTheLibrary(t *testing.T) {
	dir := t.TempDir()
	place(t, 1, dir, newer)
	companion, stranger := place(t, 2, dir, "libfriend.so.1"), place(t, 3, dir, "libstranger.so.1")
	s := newSample(dir)
	s.Companions = []string{"libfriend.so.?"}
	s.finds(t, 1)
	assert.Contains(t, child.Libraries(t), companion)
	assert.NotContains(t, child.Libraries(t), stranger)
}

// The system's loader reads LD_LIBRARY_PATH when the process starts, hence the children.
func TestNothingLoadsFromTheWorkingDirectory(t *testing.T) {
	for name, list := range map[string]string{"unset": "", "empty first": ":/none", "empty last": "/none:", "dot": ".", "relative": "lib", "semicolon": "/none;"} {
		t.Run(name, func(t *testing.T) {
			if !child.Run(t, "LD_LIBRARY_PATH="+list) {
				return
			}
			image, err := os.ReadFile(place(t, 1, t.TempDir(), newer))
			require.NoError(t, err)
			usual := t.TempDir()
			place(t, 2, usual, bare)
			// glibc also looks in subfolders that are named after the processor.
			for _, subfolder := range []string{"", "glibc-hwcaps/x86-64-v2", "tls", "tls/x86_64", "aarch64"} {
				t.Chdir(t.TempDir())
				for _, folder := range []string{filepath.Join(".", subfolder), filepath.Join("lib", subfolder)} {
					require.NoError(t, os.MkdirAll(folder, 0o700))
					require.NoError(t, os.WriteFile(filepath.Join(folder, newer), image, 0o600))
				}
				t.Setenv("SAMPLE_HOME", ".")
				newSample("$SAMPLE_HOME/lib", usual).finds(t, 2)
			}
		})
	}
}

func TestTheSystemsOwnSearchIsUsed(t *testing.T) {
	var abs func(int32) int32
	t.Setenv("LD_LIBRARY_PATH", ":") // with nothing of that name in the working directory
	path, err := Load(Spec{Names: []string{"libc.so.6"}, Symbols: []Symbol{Func1(&abs, "abs")}})
	require.NoError(t, err)
	assert.Equal(t, "libc.so.6", path)
	assert.EqualValues(t, 3, abs(-3))
}

func TestAnInterposedLibraryServesLaterOnesAndLeavesItsName(t *testing.T) {
	if !child.RunWith(t, func() []string {
		return []string{"LD_LIBRARY_PATH=" + filepath.Dir(compile(t, "identity.c", filepath.Join(t.TempDir(), newer), "-DID=1", "-Wl,-soname,"+newer))}
	}) {
		return
	}
	own := compile(t, "identity.c", filepath.Join(t.TempDir(), newer), "-DID=2", "-Wl,-soname,"+newer)
	user := compile(t, "borrower.c", filepath.Join(t.TempDir(), "libborrower.so"), own)
	Interpose(own)

	s := newSample()
	t.Setenv("LD_LIBRARY_PATH", "") // the system's search has read it already
	assert.Equal(t, newer, s.finds(t, 1))
	t.Setenv(override, user)
	s.Symbols = []Symbol{Func0(&s.id, "borrowed_id")}
	s.finds(t, 2)
}

func TestProbe(t *testing.T) {
	path := filepath.Join(t.TempDir(), bare)
	assert.NoError(t, Probe(path))
	require.NoError(t, os.WriteFile(path, []byte("not a library"), 0o600))
	assert.Error(t, Probe(path))
	assert.NoError(t, Probe(place(t, 1, path)))
}

func TestCondasCXXLibraryIsPreferredOnlyWhenNewest(t *testing.T) {
	conda, other := t.TempDir(), t.TempDir()
	t.Setenv("CONDA_PREFIX", conda)
	t.Setenv("LD_LIBRARY_PATH", other)
	touch := func(path ...string) string {
		file := filepath.Join(path...)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o700))
		require.NoError(t, os.WriteFile(file, nil, 0o600))
		return file
	}
	assert.Empty(t, newerCondaCXX())
	assert.Equal(t, touch(conda, "lib", "libstdc++.so.6.0.999"), newerCondaCXX())
	touch(other, "libstdc++.so.6.0.1000")
	assert.Empty(t, newerCondaCXX())
}
