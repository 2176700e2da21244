//go:build (darwin && !ios) || (linux && !android && (amd64 || arm64 || arm || 386 || loong64 || ppc64le || riscv64))

package dl

import (
	"errors"
	"strings"

	"github.com/ebitengine/purego"
)

func open(path string) (library, error) {
	handle, err := purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err == nil {
		return library(handle), nil
	}
	// The message starts with the name of a missing dependency if that is what is missing.
	reason, aboutPath := strings.CutPrefix(err.Error(), path+": ")
	if aboutPath && strings.Contains(reason, "No such file") {
		return 0, errAbsent
	}
	return 0, errors.New(reason)
}

// makeGlobal offers a loaded library's symbols to those that are loaded later.
func makeGlobal(path string) { _, _ = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_GLOBAL) }

func lookup(l library, name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name) // 0 when it is absent
	return address
}

func unload(l library) error { return purego.Dlclose(uintptr(l)) }
