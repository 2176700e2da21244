//go:build windows || (darwin && !ios) || (linux && !android && (amd64 || arm64 || arm || 386 || loong64 || ppc64le || riscv64))

package dl

import "github.com/ebitengine/purego"

var errNoPort error

func bindByReflection[F any](fn *F, address uintptr) { purego.RegisterFunc(fn, address) }
