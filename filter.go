package accel

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/accel/accel/driver"
)

// maxFilterBytes is far more than any list of real devices needs.
const maxFilterBytes = 4096

// filter is a union of terms.
type filter []term

// term is backend:type:number. A zero part matches everything.
type term struct {
	backend   *backend
	levelZero bool
	kind      DeviceType
	numbered  bool
	number    int
}

// ParseFilter returns the selector for a filter, which is a comma-separated union of
// backend:type:number terms with every part optional: "cuda", "gpu:1", "cuda:gpu:0,cpu".
//
// The number counts among the devices that match the other parts, in the order of [Devices].
// Letter case and spaces around the parts don't matter, and the empty filter matches every device.
func ParseFilter(text string) (Selector, error) {
	f, err := parseFilter(text, "filter")
	if err != nil {
		return nil, driver.Annotate(err, "", "ParseFilter")
	}
	return func(d Device) int {
		for match := range f.devices() {
			if match.engine == d.engine {
				return Default(d)
			}
		}
		return -1
	}, nil
}

func parseFilter(text, arg string) (filter, error) {
	if len(text) > maxFilterBytes {
		return nil, driver.ArgErrorf(arg, "it has %d bytes, and the limit is %d", len(text), maxFilterBytes)
	}
	if strings.TrimSpace(text) == "" {
		return filter{{}}, nil
	}
	var f filter
	for written := range strings.SplitSeq(text, ",") {
		t, err := parseTerm(written)
		if err != nil {
			return nil, driver.ArgErrorf(arg, `%q: %v; write backend:type:number, as in "cuda:gpu:0", leaving out any part`, text, err)
		}
		f = append(f, t)
	}
	return f, nil
}

func parseTerm(written string) (t term, err error) {
	parts := strings.Split(strings.ToLower(written), ":")
	if len(parts) > 3 {
		return t, errors.New("it has more than three parts")
	}
	for _, part := range parts {
		if err := t.add(strings.TrimSpace(part)); err != nil {
			return t, err
		}
	}
	if t == (term{}) {
		return t, errors.New("one of its terms is empty")
	}
	return t, nil
}

func (t *term) add(part string) error {
	kind := DeviceType(part)
	switch {
	case part == "":
		return nil
	case kind == TypeCPU || kind == TypeGPU || kind == TypeAccelerator:
		if t.kind == TypeCPU && t.backend == nil {
			t.backend = cpuBackend // the first "cpu" was the back end's name
		} else if t.kind != "" {
			return errors.New("it names two types")
		}
		t.kind = kind
		return nil
	case strings.ContainsAny(part[:1], "+-0123456789"):
		number, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return fmt.Errorf("%q is not a device's number", part)
		}
		if t.numbered {
			return errors.New("it has two numbers")
		}
		t.numbered, t.number = true, int(number)
		return nil
	}
	return t.addBackend(part)
}

func (t *term) addBackend(name string) error {
	switch name {
	case "hip":
		name = rocmBackend.name
	case "level_zero":
		name, t.levelZero = syclBackend.name, true
	}
	var names []string
	for _, b := range backends {
		if names = append(names, b.name); b.name != name {
			continue
		}
		if t.backend != nil {
			return errors.New("it names two back ends")
		}
		t.backend = b
		return nil
	}
	return fmt.Errorf("%q is neither a back end (%s) nor a type (gpu, accelerator, cpu)", name, strings.Join(names, ", "))
}

func (t term) covers(c class) bool {
	return (t.backend == nil || t.backend == c.backend) && (t.kind == "" || t.kind == c.kind)
}

func (t term) matchesButForNumber(d Device) bool {
	return (t.backend == nil || t.backend.name == d.Backend) && (t.kind == "" || t.kind == d.Type) &&
		(!t.levelZero || d.Adapter == "level_zero")
}

func (f filter) covers(c class) bool {
	return slices.ContainsFunc(f, func(t term) bool { return t.covers(c) })
}

// devices yields the matches, best first, loading only the back ends that could hold the next one.
func (f filter) devices() iter.Seq[Device] {
	return func(yield func(Device) bool) {
		seen := make([]int, len(f))
		unsatisfied := func(c class) bool {
			for i, t := range f {
				if t.covers(c) && (!t.numbered || seen[i] <= t.number) {
					return true
				}
			}
			return false
		}
		for d := range ranked(unsatisfied) {
			matched := false
			for i, t := range f {
				if t.matchesButForNumber(d) {
					matched = matched || !t.numbered || seen[i] == t.number
					seen[i]++
				}
			}
			if matched && !yield(d) {
				return
			}
		}
	}
}
