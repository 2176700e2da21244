//go:build !(windows || (darwin && !ios) || (linux && !android && (amd64 || arm64 || arm || 386 || loong64 || ppc64le || riscv64)))

package dl

import (
	"errors"
	"runtime"
)

// errNoPort ends every Load, so that the functions below are never reached.
var errNoPort = errors.New("shared libraries cannot be loaded on " + runtime.GOOS + "/" + runtime.GOARCH)

func open(string) (library, error)        { return 0, errNoPort }
func makeGlobal(string)                   {}
func lookup(library, string) uintptr      { return 0 }
func unload(library) error                { return errNoPort }
func (*frame) call()                      {}
func bindByReflection[F any](*F, uintptr) {}

// KeepSignals does nothing where no library can be loaded.
func KeepSignals() (restore func()) { return func() {} }
