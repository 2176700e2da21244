package tuner

import (
	"context"
	"slices"

	"github.com/accel/accel/internal/owngemm"
)

// To be faster by more than noise is to win by leastGain in all but spareRounds of the rounds.
const (
	rounds, spareRounds = 7, 1
	leastGain           = 1.03
)

// verdict holds the median rates of a duel, and whether the challenger is clearly faster.
type verdict struct {
	holder, challenger float64
	won                bool
}

// duel measures two configurations in turns, so that heat and other work fall on both alike. It
// stops as soon as the challenger cannot win.
func duel(ctx context.Context, r rig, holder, challenger owngemm.Config) (verdict, error) {
	var rates [2][]float64
	configs, lost := [2]owngemm.Config{holder, challenger}, 0
	for round := 0; round < rounds && lost <= spareRounds; round++ {
		if err := ctx.Err(); err != nil {
			return verdict{}, err
		}
		for turn := range 2 {
			i := (round + turn) % 2
			rate, err := r.rate(configs[i])
			if err != nil {
				return verdict{}, err
			}
			rates[i] = append(rates[i], rate)
		}
		switch gain := rates[1][round] / rates[0][round]; {
		case gain < 0.25:
			lost = rounds // no noise is so large, and another round would be slow
		case gain < leastGain:
			lost++
		}
	}
	return verdict{median(rates[0]), median(rates[1]), lost <= spareRounds}, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return values[len(values)/2]
}
