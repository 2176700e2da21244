//go:build (darwin && !ios) || (linux && !android && (amd64 || arm64 || arm || 386 || loong64 || ppc64le || riscv64))

package dl

import (
	"os/signal"
	"sync"
	"syscall"

	"github.com/ebitengine/purego"
)

// action is larger than any system's struct sigaction, all of which start with the handler.
type action struct {
	handler uintptr
	_       [63]uintptr
}

const (
	lastSignal = 64
	sigIgnore  = 1
)

var signals struct {
	sync.Mutex
	sigaction func(signal int32, set, old *action) int32
	keepers   int
	saved     [lastSignal + 1]action
}

// KeepSignals notes the process's signal handlers, and returns a function that puts them back.
// Some runtimes install their own when they start, which breaks os/signal, preemption and the
// recovery of nil dereferences. Use it around such calls: defer KeepSignals()().
func KeepSignals() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.sigaction == nil {
		Func3(&signals.sigaction).bind(lookup(library(purego.RTLD_DEFAULT), "sigaction"))
	}
	// While another caller is inside its runtime, the handlers may already be foreign.
	if signals.keepers++; signals.keepers == 1 {
		for number := int32(1); number <= lastSignal; number++ {
			signals.sigaction(number, nil, &signals.saved[number])
		}
	}
	return restoreSignals
}

func restoreSignals() {
	signals.Lock()
	defer signals.Unlock()
	signals.keepers--
	goHandler := signals.saved[syscall.SIGSEGV].handler
	var now action
	for number := int32(1); number <= lastSignal; number++ {
		saved := &signals.saved[number]
		if signals.sigaction(number, nil, &now) != 0 {
			continue // no such signal, or one that the C library keeps to itself
		}
		notifiedMeanwhile := now.handler == goHandler && saved.handler != goHandler
		ignoredMeanwhile := now.handler == sigIgnore && signal.Ignored(syscall.Signal(number))
		if notifiedMeanwhile || ignoredMeanwhile {
			*saved = now
			continue
		}
		signals.sigaction(number, saved, nil)
	}
}
