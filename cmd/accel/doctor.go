package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/selftest"
	"github.com/accel/accel/internal/tunefile"
)

var doctorCommand = command{
	name:    "doctor",
	summary: "say what each back end found or lacks, and test each device",
	details: `Say where each back end found its libraries, or why it did not and what to
install, give each device a known-answer test, and check the tuning file.

A missing library is no failure: a machine with only a CPU is healthy. The exit
status is 1 if a device fails its test, or $ACCEL_DEVICE selects no device.`,
	setup: func(*flag.FlagSet) action { return doctor },
}

func doctor(w io.Writer) error {
	fmt.Fprintf(w, "Built with %s for %s/%s\n\nBack ends\n", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	var unlinked []string
	for _, b := range accel.Backends() {
		if b.Linked {
			printBackend(w, b)
		} else {
			unlinked = append(unlinked, b.Name)
		}
	}
	printWrapped(w, "  not in this build: ", strings.Join(unlinked, ", "))

	fmt.Fprint(w, "\nDevices\n")
	var failed []string
	for _, d := range accel.Devices() {
		if !testDevice(w, d) {
			failed = append(failed, d.String())
		}
	}
	printTuning(w)
	fmt.Fprintln(w)
	if len(failed) > 0 {
		return errors.New("the self-test failed on " + strings.Join(failed, ", "))
	}
	h, err := accel.Open("")
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "Healthy. Programs use %s by default.\n", h.Device())
	return h.Close()
}

// printTuning reports an unusable file, which is no failure: programs run without it.
func printTuning(w io.Writer) {
	fmt.Fprint(w, "\nTuning\n")
	path := tunefile.Path()
	if path == "" {
		fmt.Fprintf(w, "  no file is read: $%s is off, or there is no configuration folder\n", tunefile.Variable)
		return
	}
	printWrapped(w, "  path:    ", path)
	contents, err := tunefile.Read(path)
	if err != nil {
		printWrapped(w, "  problem: ", errors.Unwrap(err).Error())
		printWrapped(w, "  advice:  ", tuningAdvice(err)+". Until then programs ignore it, and may run slower.")
		return
	}
	winners := map[tunefile.Device]int{}
	for key, entry := range contents {
		if entry.Config != nil {
			winners[key.Device]++
		}
	}
	var found []string
	for _, d := range accel.Devices() {
		if count := winners[tunefile.DeviceOf(d.Backend, &d.DeviceInfo)]; count > 0 {
			found = append(found, plural(count, "configuration")+" for "+d.String())
		}
	}
	printWrapped(w, "  holds:   ", cmp.Or(strings.Join(found, ", "), "nothing for these devices; see 'accel help tune'"))
}

func printBackend(w io.Writer, b accel.Backend) {
	libraries := b.Libraries()
	state := plural(countDevices(b), "device")
	if b.Err != nil {
		state = "no device"
		if !explains(libraries, b.Err) {
			state += ": " + driver.Detail(b.Err)
		}
	}
	printWrapped(w, "  "+b.Name+": ", state)
	for i, library := range libraries {
		if i > 0 && libraries[0].Err != nil && library.Err != nil {
			continue // without the runtime, what else is missing only hides the cause
		}
		fmt.Fprintln(w, "   ", strings.TrimSpace(library.Name+" "+library.Version))
		printWrapped(w, "      path:    ", library.Path)
		if library.Err != nil {
			printWrapped(w, "      problem: ", driver.Detail(library.Err))
			printWrapped(w, "      advice:  ", library.Install)
		}
	}
}

func countDevices(b accel.Backend) (count int) {
	for _, d := range accel.Devices() {
		if d.Backend == b.Name {
			count++
		}
	}
	return count
}

// explains reports whether a library's own problem is err, which then need not be said twice.
func explains(libraries []accel.Library, err error) bool {
	for _, library := range libraries {
		if library.Err != nil && driver.Detail(library.Err) == driver.Detail(err) {
			return true
		}
	}
	return false
}

func testDevice(w io.Writer, d accel.Device) (healthy bool) {
	printWrapped(w, "  "+d.String()+"  ", describe(d))
	h, err := d.Open()
	if err != nil {
		printWrapped(w, "    cannot be opened: ", driver.Detail(err))
		return false
	}
	results := selftest.Run((*engine.Handle)(h))
	if err := h.Close(); err != nil {
		results = append(results, selftest.Result{Name: "closing", Outcome: selftest.Failed, Err: err})
	}
	counts := map[selftest.Outcome]int{}
	for _, r := range results {
		counts[r.Outcome]++
	}
	fmt.Fprintf(w, "    self-test: %d passed, %d unsupported, %d failed\n", counts[selftest.Passed], counts[selftest.Unsupported], counts[selftest.Failed])
	printProblems(w, results)
	return counts[selftest.Failed] == 0
}

// printProblems gives each reason once, after the checks that it stopped.
func printProblems(w io.Writer, results []selftest.Result) {
	type problem struct {
		outcome selftest.Outcome
		reason  string
	}
	var problems []problem
	checks := map[problem][]string{}
	for _, r := range results {
		if r.Err == nil {
			continue
		}
		p := problem{r.Outcome, driver.Detail(r.Err)}
		if checks[p] = append(checks[p], r.Name); len(checks[p]) == 1 {
			problems = append(problems, p)
		}
	}
	for _, p := range problems {
		printWrapped(w, "    "+string(p.outcome)+": ", strings.Join(checks[p], ", "))
		printWrapped(w, "      because: ", p.reason)
	}
}
