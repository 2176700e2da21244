package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/selftest"
)

// largestSide keeps a matrix's element count within a 32-bit int.
const largestSide = 32768

var benchCommand = command{
	name:    "bench",
	summary: "check and time matrix products and transfers on a device",
	details: `Time the square product A·Bᵀ of each pair of types, on random data whose result
has been checked against float64 arithmetic, and then time transfers. Each figure
is a median, taken after a warm-up. Sizes are chosen to suit the device, so that
the whole run takes under 20 seconds.`,
	setup: func(flags *flag.FlagSet) action {
		b := &bench{pairs: selftest.Pairs, duration: 300 * time.Millisecond}
		flags.StringVar(&b.filter, "device", "", "`filter` such as cpu, gpu or cuda:gpu:1 (default $ACCEL_DEVICE, or the best)")
		flags.Func("size", "`side` of the matrices (default: chosen for each type)", b.setSide)
		flags.Func("type", "comma-separated input `types` (default "+strings.Join(inputTypes(), ",")+")", b.setTypes)
		flags.DurationVar(&b.duration, "time", b.duration, "how long to measure each figure")
		return b.run
	},
}

type bench struct {
	filter   string
	side     int // zero to choose one
	pairs    []selftest.Pair
	duration time.Duration
}

func (b *bench) setSide(text string) (err error) {
	if b.side, err = strconv.Atoi(text); err != nil || b.side < 1 || b.side > largestSide {
		return fmt.Errorf("it must be a whole number from 1 to %d", largestSide)
	}
	return nil
}

func (b *bench) setTypes(text string) error {
	names := strings.Split(strings.ToLower(text), ",")
	for i, name := range names {
		if names[i] = strings.TrimSpace(name); !slices.Contains(inputTypes(), names[i]) {
			return fmt.Errorf("%q is not one of %s", names[i], strings.Join(inputTypes(), ", "))
		}
	}
	b.pairs = slices.DeleteFunc(slices.Clone(selftest.Pairs), func(p selftest.Pair) bool { return !slices.Contains(names, p.In.String()) })
	return nil
}

func inputTypes() (names []string) {
	for _, pair := range selftest.Pairs {
		names = append(names, pair.In.String())
	}
	return slices.Compact(names)
}

func (b *bench) run(w io.Writer) (err error) {
	if b.duration <= 0 {
		return usageError{errors.New("-time must be positive")}
	}
	h, err := accel.Open(b.filter)
	if errors.Is(err, accel.ErrInvalidArgument) {
		return usageError{err}
	} else if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, h.Close()) }()
	printWrapped(w, h.Device().String()+"  ", describe(h.Device()))
	if err := b.products(w, h); err != nil {
		return err
	}
	return b.transfers(w, h)
}
