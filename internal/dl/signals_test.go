//go:build linux && !android && (amd64 || arm64)

package dl

import (
	"os"
	"os/signal"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/internal/child"
)

// meddler is a library that replaces signal handlers, when it is loaded and when asked.
type meddler struct {
	replace  func() int32
	describe func(int32, *[2]uint64) int32
}

func withMeddler(t *testing.T, body func(*meddler)) {
	if child.Run(t) {
		m := new(meddler)
		bindFrom(t, "signals.c", Func0(&m.replace, "replace_handlers"), Func2(&m.describe, "describe"))
		body(m)
	}
}

func (m *meddler) handlers() (all [lastSignal + 1][2]uint64) {
	for number := range all {
		m.describe(int32(number), &all[number])
	}
	return all
}

func arrives(t *testing.T, sent syscall.Signal, received <-chan os.Signal) {
	require.NoError(t, syscall.Kill(os.Getpid(), sent))
	assert.Equal(t, sent, <-received)
}

func TestLoadingKeepsGosHandlers(t *testing.T) {
	withMeddler(t, func(*meddler) {
		received := make(chan os.Signal, 1)
		signal.Notify(received, syscall.SIGTERM)
		arrives(t, syscall.SIGTERM, received)
		var nowhere *int
		assert.Panics(t, func() { *nowhere = 1 })
	})
}

func TestKeepersMayNestAndOverlap(t *testing.T) {
	withMeddler(t, func(m *meddler) {
		before := m.handlers()
		for first := range 2 {
			outer := KeepSignals()
			m.replace()
			require.NotEqual(t, before, m.handlers())
			restore := []func(){outer, KeepSignals()}
			restore[first]()
			assert.Equal(t, before, m.handlers())
			m.replace()
			restore[1-first]()
			assert.Equal(t, before, m.handlers())
		}
	})
}

func TestWhatTheProgramAsksMeanwhileSurvives(t *testing.T) {
	withMeddler(t, func(m *meddler) {
		received := make(chan os.Signal, 1)
		restore := KeepSignals()
		signal.Notify(received, syscall.SIGCONT) // Go has no handler for it until asked
		signal.Ignore(syscall.SIGUSR2)
		want := m.handlers()
		m.replace()
		restore()
		require.Equal(t, want, m.handlers())
		arrives(t, syscall.SIGCONT, received)
	})
}
