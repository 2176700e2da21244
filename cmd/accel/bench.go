package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"strconv"
	"time"
)

// largestSide keeps a matrix's element count within a 32-bit int.
const largestSide = 32768

var benchCommand = command{
	name:    "bench",
	summary: "check and time matrix products and transfers on a device",
	details: `Time the square product A·Bᵀ of each pair of types, on random data whose result
has been checked against float64 arithmetic, and then time transfers. Each figure
is a median, taken after a warm-up. Sizes are chosen to suit the device, so that
the whole run takes under 20 seconds. A device that is slow to compile its kernels
may have the last types left out; they are cached, so run it again for the rest.`,
	setup: func(flags *flag.FlagSet) action {
		b := &bench{duration: 300 * time.Millisecond, patience: 13 * time.Second}
		deviceFlag(flags, &b.filter)
		flags.Func("size", "`side` of the matrices (default: chosen for each type)", b.setSide)
		choiceFlag(flags, &b.types, "type", "input `types`", inputTypes())
		flags.DurationVar(&b.duration, "time", b.duration, "how long to measure each figure")
		return b.run
	},
}

type bench struct {
	filter   string
	side     int // zero to choose one
	types    []string
	duration time.Duration
	patience time.Duration // for the products' time beyond measuring
}

func (b *bench) setSide(text string) (err error) {
	if b.side, err = strconv.Atoi(text); err != nil || b.side < 1 || b.side > largestSide {
		return fmt.Errorf("it must be a whole number from 1 to %d", largestSide)
	}
	return nil
}

func (b *bench) run(w io.Writer) (err error) {
	if b.duration <= 0 {
		return usageError{errors.New("-time must be positive")}
	}
	h, err := openDevice(w, b.filter)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, h.Close()) }()
	if err := b.products(w, h); err != nil {
		return err
	}
	return b.transfers(w, h)
}
