package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/tuner"
)

// tuneReport prints a search as it goes, and sums it up.
type tuneReport struct {
	w       io.Writer
	bar     *progressBar
	verbose bool
	task    *tuner.Task // the one in hand
	counts  map[tuner.Outcome]int
}

func newTuneReport(ctx context.Context, w io.Writer, budget time.Duration, verbose bool) *tuneReport {
	return &tuneReport{w: w, bar: startProgressBar(ctx, w, budget), verbose: verbose, counts: map[tuner.Outcome]int{}}
}

func (r *tuneReport) event(e tuner.Event) {
	r.counts[e.Outcome]++
	say := func(format string, args ...any) { r.bar.println(e.String() + ": " + fmt.Sprintf(format, args...)) }
	switch e.Outcome {
	case tuner.Begun:
		if r.task == nil || *r.task != e.Task {
			r.task = &e.Task
			r.bar.setStatus(e.String())
		}
	case tuner.Won:
		say("saved %s, %s: %v", strings.TrimSpace(tunedRate(e.Result, e.After)), gain(e.Result), e.Config)
	case tuner.NoFaster:
		if r.verbose {
			say("no faster: %v", e.Config)
		}
	case tuner.Withdrawn:
		say("dropped the saved configuration: %s", r.reason(e.Err))
	case tuner.Unusable, tuner.Wrong:
		if e.Config == (owngemm.Config{}) {
			say("skipped: %s", r.reason(e.Err))
		} else if r.verbose || e.Outcome == tuner.Wrong || r.counts[e.Outcome] == 1 {
			say("skipped %v: %s", e.Config, r.reason(e.Err))
		}
	}
}

func (r *tuneReport) reason(err error) string {
	if r.verbose {
		return driver.Detail(err)
	}
	first, _, _ := strings.Cut(driver.Detail(err), "\n")
	return first
}

func tunedRate(r tuner.Result, rate float64) string {
	if rate == 0 {
		return "    -"
	}
	return formatRate(rate, operationUnit(r.In))
}

func gain(r tuner.Result) string {
	if r.Winner == nil || r.Before == 0 {
		return "-"
	}
	return fmt.Sprintf("%+.0f%%", 100*(r.After/r.Before-1))
}

// finish prints a row for each task that this run has measured.
func (r *tuneReport) finish(results []tuner.Result) {
	r.bar.stop()
	results = slices.DeleteFunc(slices.Clone(results), func(r tuner.Result) bool { return r.Tried == 0 && r.After == 0 })
	if len(results) == 0 {
		return
	}
	table, tried := tabwriter.NewWriter(r.w, 0, 0, 2, ' ', 0), 0
	fmt.Fprintln(table, "\nGEMM\tSHAPE\t UNTUNED\t TUNED\tGAIN\tTRIED")
	for _, row := range results {
		fmt.Fprintf(table, "%v to %v\t%v\t%s\t%s\t%s\t%d\n", row.In, row.Out, row.Class, tunedRate(row, row.Before), tunedRate(row, row.After), gain(row), row.Tried)
		tried += row.Tried
	}
	_ = table.Flush() // as with every other line, a closed pipe is no reason to fail
	fmt.Fprintf(r.w, "\nTried %s: %d saved, %d no faster, %d unusable, %d wrong.\n", plural(tried, "candidate"),
		r.counts[tuner.Won], r.counts[tuner.NoFaster], r.counts[tuner.Unusable], r.counts[tuner.Wrong])
}

func (r *tuneReport) nothingWorked(results []tuner.Result) bool {
	return len(results) == 0 || r.counts[tuner.Unusable]+r.counts[tuner.Wrong] > 0 &&
		!slices.ContainsFunc(results, func(r tuner.Result) bool { return r.After > 0 })
}
