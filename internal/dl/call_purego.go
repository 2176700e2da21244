//go:build (windows || (darwin && !ios) || (linux && !android && (amd64 || arm64 || arm || 386 || loong64 || ppc64le || riscv64))) && !(linux && (amd64 || arm64))

package dl

import "github.com/ebitengine/purego"

func (f *frame) call() { f.result, _, _ = purego.SyscallN(f.function, f.args[:f.count]...) }
