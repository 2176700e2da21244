package tuner

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/tunefile"
)

// model stands for a device whose candidates, numbered by their Rows, have known rates.
type model struct {
	*testing.T
	Search
	device  engine.Device
	rates   []float64
	faults  map[int]error
	noise   float64
	onCheck func(candidate int)
	random  *rand.Rand

	passed map[int]bool
	ended  []Event // of the last run
}

func newModel(t *testing.T, rates ...float64) *model {
	m := &model{T: t, rates: rates, faults: map[int]error{}, onCheck: func(int) {}, random: rand.New(rand.NewPCG(1, 2))}
	m.Search = Search{Path: filepath.Join(t.TempDir(), "tuning.json"), Tasks: Tasks()[:1], Budget: time.Hour, Report: func(e Event) {
		if e.Outcome != Begun {
			m.ended = append(m.ended, e)
		}
	}}
	return m
}

func (m *model) check(c owngemm.Config) error {
	m.onCheck(c.Rows)
	m.passed[c.Rows] = m.faults[c.Rows] == nil
	return m.faults[c.Rows]
}

func (m *model) rate(c owngemm.Config) (float64, error) {
	assert.True(m, m.passed[c.Rows], "candidate %d was timed unchecked", c.Rows)
	return m.rates[c.Rows] * (1 - m.noise*m.random.Float64()), nil
}

func (m *model) close() {}

func (m *model) search(ctx context.Context) ([]Result, error) {
	m.ended = nil
	r := run{Search: &m.Search, newRig: func(Task) (rig, error) {
		m.passed = map[int]bool{}
		return m, nil
	}}
	return r.search(ctx, &m.device, func(Task) (list []owngemm.Config) {
		for i := range m.rates {
			list = append(list, owngemm.Config{Rows: i})
		}
		return list
	})
}

func (m *model) finish() Result {
	results, err := m.search(m.Context())
	require.NoError(m, err)
	return results[0]
}

func (m *model) outcomes() map[int]Outcome {
	outcomes := map[int]Outcome{}
	for _, e := range m.ended {
		outcomes[e.Config.Rows] = e.Outcome
	}
	return outcomes
}

func (m *model) key() tunefile.Key {
	return owngemm.TuningKey(&m.device, m.Tasks[0].Types, m.Tasks[0].Class)
}

// saved returns the candidate that programs would get.
func (m *model) saved() int {
	contents, err := tunefile.Read(m.Path)
	require.NoError(m, err)
	var c owngemm.Config
	if text := contents[m.key()].Config; text != nil {
		require.NoError(m, json.Unmarshal(text, &c))
	}
	return c.Rows
}

func TestOnlyRightAndClearlyFasterCandidatesWin(t *testing.T) {
	m := newModel(t, 100, 102, 900, 900, 150, 120, 10)
	m.faults[2], m.faults[3] = errWrong, driver.ErrCompile
	result := m.finish()
	assert.Equal(t, map[int]Outcome{1: NoFaster, 2: Wrong, 3: Unusable, 4: Won, 5: NoFaster, 6: NoFaster}, m.outcomes())
	assert.Equal(t, Result{Task: m.Tasks[0], Before: 100, After: 150, Winner: &owngemm.Config{Rows: 4}, Tried: 6}, result)
	assert.Equal(t, 4, m.saved())

	assert.Zero(t, m.finish().Tried)
	m.Again = true
	assert.Equal(t, 6, m.finish().Tried)
	m.Again, m.device.Info.Runtime = false, "a new driver"
	assert.Equal(t, 6, m.finish().Tried)
	assert.Equal(t, 4, m.saved())
}

func TestNoiseWinsNothing(t *testing.T) {
	m := newModel(t, make([]float64, 40)...)
	for i := range m.rates {
		m.rates[i], m.noise = 100, 0.3
	}
	assert.Nil(t, m.finish().Winner)
	assert.Zero(t, m.saved())
}

func TestInterruptionLosesNothing(t *testing.T) {
	m := newModel(t, 100, 200, 300, 50)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m.faults[2] = driver.ErrCompile // the signal reached the compiler too
	m.onCheck = func(candidate int) {
		if candidate == 2 {
			cancel()
		}
	}
	_, err := m.search(ctx)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, m.saved())

	clear(m.faults)
	assert.Equal(t, 300.0, m.finish().After)
	assert.Equal(t, map[int]Outcome{2: Won, 3: NoFaster}, m.outcomes())
}

func TestCandidateThatEndsTheProcessGetsTwoChances(t *testing.T) {
	m := newModel(t, 100, 200, 300, 250)
	m.onCheck = func(candidate int) {
		if candidate == 2 {
			panic("killed")
		}
	}
	for range 2 {
		assert.Panics(t, func() { m.finish() })
		assert.Equal(t, 1, m.saved())
	}
	assert.Zero(t, m.finish().Left)
	assert.Equal(t, 3, m.saved())
}

func TestLostDeviceEndsTheSearch(t *testing.T) {
	m := newModel(t, 100, 200, 300)
	m.faults[1] = driver.ErrDeviceLost
	_, err := m.search(t.Context())
	assert.ErrorIs(t, err, driver.ErrDeviceLost)
	assert.Equal(t, 1, m.finish().Tried)
}

func TestStaleWinnerIsWithdrawn(t *testing.T) {
	for name, spoil := range map[string]func(*model){
		"wrong":  func(m *model) { m.faults[1] = errWrong },
		"slower": func(m *model) { m.rates[1] = 50 },
		"misspelt": func(m *model) {
			require.NoError(t, tunefile.Update(m.Path, m.key(), func(e *tunefile.Entry) { e.Config = []byte(`{"rows": "one"}`) }))
		},
	} {
		m := newModel(t, 100, 200)
		m.finish()
		spoil(m)
		m.rates = append(m.rates, 10)
		assert.Nil(t, m.finish().Winner, name)
		assert.Equal(t, Withdrawn, m.ended[0].Outcome, name)
		assert.Zero(t, m.saved(), name)
	}
}

func TestPassingTroubleCostsNoWinner(t *testing.T) {
	m := newModel(t, 100, 200)
	m.finish()
	m.rates, m.faults[0] = append(m.rates, 10), driver.ErrOutOfMemory
	assert.Equal(t, 1, m.finish().Left, "the task is left for another run")
	m.faults = map[int]error{1: driver.ErrCompile}
	m.finish()
	assert.Equal(t, 1, m.saved())
}

func TestAnythingRightBeatsABrokenDefault(t *testing.T) {
	m := newModel(t, 100, 20, 10)
	m.faults[0] = errWrong
	assert.Zero(t, m.finish().Before)
	assert.Equal(t, 1, m.saved())
}

func TestAnotherSearchsFasterWinnerStays(t *testing.T) {
	m := newModel(t, 100, 200)
	m.onCheck = func(int) {
		require.NoError(t, tunefile.Update(m.Path, m.key(), func(e *tunefile.Entry) { e.Config, e.Rate = encode(owngemm.Config{Rows: 9}), 300 }))
	}
	m.finish()
	assert.Equal(t, 9, m.saved())
}

func TestShortRunsSpreadOverTasks(t *testing.T) {
	m := newModel(t, make([]float64, 30)...)
	for i := range m.rates {
		m.rates[i] = float64(100 - i)
	}
	m.Tasks, m.Budget = Tasks(), 0
	tried := map[Task]int{}
	for i := range 40 {
		m.finish()
		require.Len(t, m.ended, 1)
		tried[m.ended[0].Task]++
		assert.True(t, i > 0 || m.ended[0].Task == Tasks()[0])
	}
	assert.Equal(t, "float32 to float32, medium", Tasks()[0].String())
	for task, count := range tried {
		assert.Equal(t, task == Tasks()[0], count >= tried[Tasks()[0]], task)
	}
	assert.GreaterOrEqual(t, len(tried), 5)
}
