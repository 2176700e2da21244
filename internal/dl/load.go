// Package dl finds vendor libraries, loads them and calls their functions, without cgo.
package dl

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/accel/accel/driver"
)

// Spec says how to find a library and what to bind in it.
type Spec struct {
	// Title names the library in messages.
	Title string
	// Override is the environment variable whose list of files and folders replaces the search.
	Override string
	// Names are the file names on this system, or whole paths, best first.
	Names []string
	// Folders are searched after the system's own. They may hold $VARIABLES and glob patterns.
	Folders []string
	// Companions are glob patterns of libraries that this one opens by name later on. Those
	// beside it are loaded now, since the system would not look there.
	Companions []string
	Symbols    []Symbol
	// Accept, if set, runs after binding. Its error unloads the candidate and resumes the search.
	Accept func() error
	// Missing is the status of the error when no candidate will do.
	Missing driver.Status
}

// loading keeps one search from getting a library that another is about to reject.
var loading sync.Mutex

// Loading goes around a call in which a runtime loads libraries of its own, and which does not
// use this package to: defer Loading()(). It includes [KeepSignals].
func Loading() (done func()) {
	loading.Lock()
	restore := KeepSignals()
	makeRoomForClang()
	return func() {
		restore()
		loading.Unlock()
	}
}

// Load binds the symbols to the first acceptable library, which stays loaded, and returns its
// path. Its error lists what was tried.
func Load(spec Spec) (path string, err error) {
	if errNoPort != nil {
		return "", driver.Errorf(spec.Missing, "%s: %v", spec.Title, errNoPort)
	}
	places, err := spec.places()
	if err != nil {
		return "", driver.Errorf(spec.Missing, "%s: %v", spec.Title, err)
	}
	defer Loading()()
	preferCondaCXX()

	var rejected []string
	for _, candidate := range candidates(spec.Names, places) {
		err := spec.try(candidate)
		if err == nil {
			return candidate, nil
		}
		if !errors.Is(err, errAbsent) {
			rejected = append(rejected, candidate+": "+driver.Detail(err))
		}
	}
	sought := fmt.Sprintf("sought %s in %s", strings.Join(spec.Names, ", "), strings.Join(places, ", "))
	if os.Getenv(spec.Override) != "" {
		sought += "; as " + spec.Override + " says"
	} else if spec.Override != "" {
		sought += "; set " + spec.Override + " to its path"
	}
	if len(rejected) > 0 {
		return "", driver.Errorf(spec.Missing, "%s is unusable: %s (%s)", spec.Title, strings.Join(rejected, "; "), sought)
	}
	return "", driver.Errorf(spec.Missing, "%s not found (%s)", spec.Title, sought)
}

// errAbsent says that the system knows no library of the name.
var errAbsent = errors.New("no such library")

func (spec Spec) try(candidate string) error {
	library, err := open(candidate)
	if err != nil {
		return err
	}
	err = bind(library, spec.Symbols)
	if err == nil && spec.Accept != nil {
		err = spec.Accept()
	}
	if err != nil {
		// Left loaded, it would answer to the name of the next candidate.
		return cmp.Or(unload(library), err)
	}
	if filepath.IsAbs(candidate) {
		for _, pattern := range spec.Companions {
			for _, companion := range glob(filepath.Dir(candidate), pattern) {
				_, _ = open(companion) // the library itself reports one that it needs and lacks
			}
		}
	}
	return nil
}
