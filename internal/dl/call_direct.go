//go:build linux && !android && (amd64 || arm64)

package dl

import "unsafe"

// On the servers' platforms a call takes our own trampoline, by the same door that purego uses.
// purego.SyscallN fills a frame for 40 arguments each time, which costs a tenth of a kernel launch.

// trampoline is the address of a C function that makes the call in the frame that it is given.
var trampoline uintptr

// The runtime promises to keep this signature: go.dev/issue/67401.
//
//go:linkname cgocall runtime.cgocall
func cgocall(function uintptr, argument unsafe.Pointer) int32

func (f *frame) call() { cgocall(trampoline, unsafe.Pointer(f)) }
