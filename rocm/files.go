package rocm

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// fileOf returns the real file behind a loaded library's path, which is a bare name if the
// system found it. It returns "" if it cannot tell.
func fileOf(library string) string {
	if library == "" {
		return ""
	}
	if filepath.IsAbs(library) {
		file, _ := filepath.EvalSymlinks(library)
		return file
	}
	if windows { // the system looks beside the program, and then in its own folder
		program, _ := os.Executable()
		for _, folder := range []string{filepath.Dir(program), filepath.Join(os.Getenv("SystemRoot"), "System32")} {
			if file := filepath.Join(folder, library); filepath.IsAbs(file) && exists(file) {
				return file
			}
		}
	}
	mappings, _ := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mappings)) {
		if _, file, _ := strings.Cut(strings.TrimSpace(line), "/"); strings.HasPrefix(filepath.Base(file), library) {
			return "/" + file
		}
	}
	return ""
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

// filesIn matches a pattern, given in parts, under a folder. It finds nothing in a relative one.
func filesIn(folder string, pattern ...string) (files []string) {
	if !filepath.IsAbs(folder) {
		return nil
	}
	matches, _ := fs.Glob(os.DirFS(folder), path.Join(pattern...)) // fails only on a malformed pattern
	for _, match := range matches {
		files = append(files, filepath.Join(folder, match))
	}
	return files
}

// fingerprint changes when a file is replaced.
func fingerprint(file string) string {
	info, err := os.Stat(file)
	if err != nil {
		return file
	}
	return fmt.Sprintf("%s:%d:%d", file, info.Size(), info.ModTime().Unix())
}
