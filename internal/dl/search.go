package dl

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// systemSearch is the place that stands for the system loader's own search.
const systemSearch = "the system's library folders"

// pathVariable names the system's list of extra library folders.
func pathVariable() string {
	switch runtime.GOOS {
	case "windows":
		return "PATH"
	case "darwin":
		return "DYLD_LIBRARY_PATH"
	}
	return "LD_LIBRARY_PATH"
}

// CondaFolder is where the active conda environment keeps its libraries, for [Spec.Folders].
func CondaFolder() string {
	if runtime.GOOS == "windows" {
		return "$CONDA_PREFIX/Library/bin"
	}
	return "$CONDA_PREFIX/lib"
}

// commonFolders are searched for every library, after its vendor's own.
func commonFolders() []string {
	if runtime.GOOS == "windows" {
		return []string{CondaFolder()}
	}
	return []string{CondaFolder(), "/usr/local/lib", "/usr/lib/*-linux-gnu*", "/usr/lib64", "/usr/lib"}
}

// places lists where to look, in order. Nothing in it is relative to the working directory.
func (spec Spec) places() ([]string, error) {
	if override := os.Getenv(spec.Override); override != "" {
		places := slices.DeleteFunc(filepath.SplitList(override), func(p string) bool { return p == "" })
		for _, place := range places {
			if !filepath.IsAbs(place) {
				return nil, fmt.Errorf("%s holds %q, which is not an absolute path", spec.Override, place)
			}
		}
		return places, nil
	}
	places := filepath.SplitList(os.Getenv(pathVariable()))
	places = append(places, systemSearch)
	for _, folder := range slices.Concat(spec.Folders, commonFolders()) {
		places = append(places, expand(folder)...)
	}
	var distinct []string
	for _, place := range places {
		if (place == systemSearch || filepath.IsAbs(place)) && !slices.Contains(distinct, place) {
			distinct = append(distinct, place)
		}
	}
	return distinct, nil
}

// expand resolves a folder's leading variable and its patterns. The variable's value is taken
// literally, and an unset one gives nothing.
func expand(folder string) []string {
	root, rest, _ := strings.Cut(folder, "/")
	if name, isVariable := strings.CutPrefix(root, "$"); isVariable {
		if root = os.Getenv(name); root == "" {
			return nil
		}
	} else {
		root = "/"
	}
	if !strings.Contains(rest, "*") {
		return []string{filepath.Join(root, rest)}
	}
	matches := glob(root, rest)
	slices.SortFunc(matches, func(a, b string) int { return strings.Compare(versionKey(b), versionKey(a)) })
	return matches
}

// versionKey makes 12.10 sort after 12.9, and both after 12.
func versionKey(path string) string {
	var key, number []byte
	for _, c := range []byte(filepath.ToSlash(path) + "/") {
		if '0' <= c && c <= '9' {
			number = append(number, c)
			continue
		}
		if len(number) > 0 {
			key, number = fmt.Appendf(key, "%020s", number), nil
		}
		if c == '/' {
			c = 0
		}
		key = append(key, c)
	}
	return string(key)
}

func glob(root, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(root), pattern) // fails only on a malformed pattern
	for i, match := range matches {
		matches[i] = filepath.Join(root, match)
	}
	return matches
}

// candidates lists the files that exist, and the bare names that the system may search for.
// A better name wins over an earlier place, so that an unversioned stub is the last resort.
func candidates(names, places []string) []string {
	var found []string
	for _, place := range places {
		if filepath.IsAbs(place) && isFile(place) {
			found = append(found, place)
		}
	}
	for _, name := range names {
		for _, place := range places {
			if place == systemSearch {
				if filepath.IsAbs(name) || !systemMightUseWorkingDirectory(name) {
					found = append(found, name)
				}
			} else if path := filepath.Join(place, name); isFile(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// systemMightUseWorkingDirectory catches the empty entry that LD_LIBRARY_PATH=x:$LD_LIBRARY_PATH
// leaves behind, and every other relative one.
func systemMightUseWorkingDirectory(name string) bool {
	switch runtime.GOOS {
	case "windows":
		return false // open restricts the search
	case "darwin":
		return true
	}
	folders := filepath.SplitList(strings.ReplaceAll(os.Getenv(pathVariable()), ";", ":")) // glibc takes either
	return slices.ContainsFunc(folders, func(folder string) bool {
		return !filepath.IsAbs(folder) && loaderFinds(filepath.Clean(folder), name, processorFolders)
	})
}

// processorFolders are where glibc looks inside each library folder, nested in this order.
// x86_64 is both a platform and a capability.
var processorFolders = []string{"glibc-hwcaps/*", "tls", "haswell", "xeon_phi", "x86_64", "aarch64", "atomics", "avx512_1", "x86_64", "i686", "sse2", "v7l", "neon", "vfp"}

func loaderFinds(folder, name string, subfolders []string) bool {
	for i, pattern := range subfolders {
		for _, subfolder := range glob(folder, pattern) {
			if loaderFinds(subfolder, name, subfolders[i+1:]) {
				return true
			}
		}
	}
	return isFile(filepath.Join(folder, name))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
