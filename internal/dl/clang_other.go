//go:build !linux

package dl

// makeRoomForClang does nothing here, where runtimes do not share an LLVM.
func makeRoomForClang() {}
