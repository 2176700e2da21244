// Package duel times contenders in turns, so that noise and heat fall on all of them alike.
package duel

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// Contender runs one batch of the work, and waits for it.
type Contender struct {
	Name string
	Run  func()
}

// Medians gives each contender a warm-up and then turns for the length of the benchmark, and
// returns the median time of each one's batch, in seconds.
func Medians(b *testing.B, contenders ...Contender) map[string]float64 {
	const leastRounds = 7
	times := make([][]time.Duration, len(contenders))
	random := rand.New(rand.NewPCG(1, 2))
	round := func() {
		// A turn pays for what the one before has left, such as another context on the GPU.
		for _, i := range random.Perm(len(contenders)) {
			start := time.Now()
			contenders[i].Run()
			times[i] = append(times[i], time.Since(start))
		}
	}
	round()
	clear(times)
	for b.Loop() {
		round()
	}
	for len(times[0]) < leastRounds {
		round()
	}
	b.ReportMetric(0, "ns/op")
	medians := map[string]float64{}
	for i, c := range contenders {
		slices.Sort(times[i])
		medians[c.Name] = times[i][len(times[i])/2].Seconds()
	}
	return medians
}
