package dl

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/windows"
)

func open(path string) (library, error) {
	search := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if filepath.IsAbs(path) {
		search |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(path, 0, search)
	if !filepath.IsAbs(path) && errors.Is(err, windows.ERROR_MOD_NOT_FOUND) {
		return 0, errAbsent
	}
	return library(handle), err
}

// makeGlobal does nothing here, where each import names its library.
func makeGlobal(string) {}

func lookup(l library, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(l), name) // 0 when it is absent
	return address
}

func unload(l library) error { return windows.FreeLibrary(windows.Handle(l)) }

// KeepSignals does nothing here: Go's exception handlers cannot be replaced on Windows.
func KeepSignals() (restore func()) { return func() {} }
