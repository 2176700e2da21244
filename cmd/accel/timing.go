package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/stopwatch"
)

// rowFormat has fixed widths, so that rows can be printed as they are measured.
const rowFormat = "%-20v  %8v  %12v  %v\n"

func printRow(w io.Writer, name, size string, each time.Duration, work float64, unit string) {
	fmt.Fprintf(w, rowFormat, name, size, fmt.Sprintf("%.3f ms", each.Seconds()*1000), formatRate(work/each.Seconds(), unit))
}

// warmTime estimates the time of work from its second run: the first may load a library or
// fault pages in.
func warmTime(h *accel.Handle, work func() error) (time.Duration, error) {
	if _, err := stopwatch.Batch(h, 1, work); err != nil {
		return 0, err
	}
	return stopwatch.Batch(h, 1, work)
}

// medianTime measures work for about duration, in batches that hide the cost of waiting.
func medianTime(h *accel.Handle, duration time.Duration, work func() error) (time.Duration, error) {
	const batches = 9
	estimate, err := warmTime(h, work)
	if err != nil {
		return 0, err
	}
	count := stopwatch.Count(duration/batches, estimate)
	var times []time.Duration
	for start := time.Now(); len(times) == 0 || time.Since(start) < duration; {
		each, err := stopwatch.Batch(h, count, work)
		if err != nil {
			return 0, err
		}
		times = append(times, each)
	}
	slices.Sort(times)
	return times[(len(times)-1)/2], nil
}

// growWhileQuick doubles a size from first, up to last, until it takes longer than quick.
// If the device's memory runs out sooner, it returns the size before.
func growWhileQuick(first, last int, quick time.Duration, timeOf func(size int) (time.Duration, error)) (int, error) {
	for size := first; ; size *= 2 {
		elapsed, err := timeOf(size)
		if size > first && errors.Is(err, accel.ErrOutOfMemory) {
			return size / 2, nil
		}
		if err != nil || elapsed > quick || size*2 > last {
			return size, err
		}
	}
}
