package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/selftest"
)

const (
	// Smaller products have kernels of their own, which can take seconds to compile.
	firstSide = 512
	lastSide  = 8192 // the largest GPUs gain nothing beyond it
	// quickProduct is the most that a product may take for the next, eight times the work, to be tried.
	quickProduct = 20 * time.Millisecond
	checkedSide  = 32
)

// products prints each row as it is measured. One that goes wrong does not stop the others.
func (b *bench) products(w io.Writer, h *accel.Handle) error {
	fmt.Fprintf(w, "\n"+rowFormat, "GEMM", "SIZE", "TIME", " RATE")
	var results []selftest.Result
	counts := map[selftest.Outcome]int{}
	var spent, longest time.Duration
	for _, pair := range selftest.Pairs {
		if !slices.Contains(b.types, pair.In.String()) {
			continue
		}
		if b.side == 0 && len(results) > 0 && spent+longest > b.patience {
			fmt.Fprintf(w, rowFormat, pair, "-", "-", "no time left; run again, or use -type")
			continue
		}
		start := time.Now()
		err := b.product(w, h, pair)
		overhead := time.Since(start) - b.duration
		spent, longest = spent+overhead, max(longest, overhead)
		outcome := selftest.OutcomeOf(err)
		if counts[outcome]++; err != nil {
			fmt.Fprintf(w, rowFormat, pair, "-", "-", outcome)
		}
		results = append(results, selftest.Result{Name: pair.String(), Outcome: outcome, Err: err})
	}
	printProblems(w, results)
	switch {
	case counts[selftest.Failed] > 0:
		return errors.New(plural(counts[selftest.Failed], "product") + " failed")
	case counts[selftest.Passed] == 0:
		return driver.Errorf(accel.ErrUnsupported, "%s runs none of these products", h.Device())
	}
	fmt.Fprintln(w, "Sampled elements of each result agree with float64 arithmetic.")
	return nil
}

func (b *bench) product(w io.Writer, h *accel.Handle, pair selftest.Pair) (err error) {
	side := b.side
	if side == 0 {
		if side, err = chooseSide(h, pair); err != nil {
			return err
		}
	}
	product, err := pair.Prepare((*engine.Handle)(h), side, side, side)
	if err != nil {
		return err
	}
	defer product.Free()
	if err := product.Multiply(); err != nil {
		return err
	}
	if err := product.Verify(checkedSide); err != nil {
		return err
	}
	each, err := medianTime(h, b.duration, product.Multiply)
	if err != nil {
		return err
	}
	n := float64(side)
	printRow(w, pair.String(), fmt.Sprint(side), each, 2*n*n*n, operationUnit(pair.In))
	return nil
}

// chooseSide doubles the side while the product is quick and leaves the device room to spare.
func chooseSide(h *accel.Handle, pair selftest.Pair) (int, error) {
	bytes := func(side int64) int64 { return side * side * int64(2*pair.In.Size()+pair.Out.Size()) }
	last := lastSide
	for last > firstSide && bytes(int64(last)) > h.Device().Memory/4 {
		last /= 2
	}
	return growWhileQuick(firstSide, last, quickProduct, func(side int) (time.Duration, error) {
		product, err := pair.Prepare((*engine.Handle)(h), side, side, side)
		if err != nil {
			return 0, err
		}
		defer product.Free()
		return warmTime(h, product.Multiply)
	})
}
