package dl

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Interpose makes the libraries that are loaded from now on call the one at path, although the
// system has another of that name. The name itself still gives the system's, whatever the order of
// loading. It does nothing unless there are two.
func Interpose(path string) {
	name := filepath.Base(path)
	if errNoPort != nil || !filepath.IsAbs(path) || !isFile(path) || systemMightUseWorkingDirectory(name) {
		return
	}
	defer Loading()()
	systems, err := open(name)
	if err != nil {
		return
	}
	if own, err := open(path); err == nil && own != systems {
		makeGlobal(path)
	}
}

// Probe says why the library at path does not load. It gives nil for one that does, or is not there.
func Probe(path string) error {
	if errNoPort != nil || !filepath.IsAbs(path) || !isFile(path) {
		return nil
	}
	defer Loading()()
	_, err := open(path)
	return err
}

// preferCondaCXX loads the active conda environment's C++ library, if it is the newest. A process
// gets only one, and a system's driver that brought an older one in would keep the environment's
// runtimes from loading later.
var preferCondaCXX = sync.OnceFunc(func() {
	if path := newerCondaCXX(); path != "" {
		_, _ = open(path) // a runtime that needs it reports that
	}
})

func newerCondaCXX() string {
	conda := expand(CondaFolder())
	if len(conda) == 0 {
		return ""
	}
	places, _ := Spec{}.places() // only an override can fail
	var found []string
	for _, place := range places {
		if place != systemSearch {
			found = append(found, glob(place, "libstdc++.so.6.*[0-9]")...)
		}
	}
	if len(found) == 0 {
		return ""
	}
	newest := slices.MaxFunc(found, func(a, b string) int {
		return strings.Compare(versionKey(filepath.Base(a)), versionKey(filepath.Base(b)))
	})
	if filepath.Dir(newest) != conda[0] {
		return ""
	}
	return newest
}
