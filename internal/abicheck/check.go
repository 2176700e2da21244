package abicheck

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/dl"
)

// Binding is what Go code assumes about a C interface.
type Binding struct {
	Symbols []dl.Symbol
	// Addresses are the integer types that hold a device's address, and so may stand for a pointer.
	Addresses []reflect.Type
	// Constants are keyed by the name of an enumerator or a macro.
	Constants map[string]int64
	Structs   []Struct
	// Statuses are keyed by the name of the C enum type.
	Statuses map[string]driver.CodeTable
}

// Struct pairs a Go struct with a C one.
type Struct struct {
	Type reflect.Type
	Name string
	// Members are the C names of the Go fields, in order, without those that are blank.
	Members []string
}

// Check returns one line for each thing that the binding has wrong. An error means that the
// comparison could not be made.
func (h *Headers) Check(b Binding) (faults []string, err error) {
	var plainNames []string
	for _, symbol := range b.Symbols {
		for _, name := range symbol.Names {
			plainNames = append(plainNames, unversioned(name))
		}
	}
	c := checker{Headers: h, addresses: b.Addresses}
	if c.selected, err = h.expand(plainNames); err != nil {
		return nil, err
	}
	for _, symbol := range b.Symbols {
		c.symbol(symbol)
	}
	for name, value := range b.Constants {
		c.constant(name, value)
	}
	for _, s := range b.Structs {
		c.layout(s)
	}
	for enum, table := range b.Statuses {
		c.statuses(enum, table)
	}
	if err := h.ask(c.questions); err != nil {
		return nil, err
	}
	slices.Sort(c.faults)
	return c.faults, nil
}

type checker struct {
	*Headers
	addresses []reflect.Type
	selected  map[string]string // the version that each unversioned name stands for
	questions []question
	faults    []string
}

func (c *checker) faultf(name, format string, args ...any) {
	c.faults = append(c.faults, name+": "+fmt.Sprintf(format, args...))
}

// require keeps an unknown name out of the program, where it would hide every other fault.
func (c *checker) require(name string) bool {
	if !c.Defines(name) {
		c.faultf(name, "the headers do not declare it")
	}
	return c.Defines(name)
}

func (c *checker) later(typeName, number string, judge func(cType)) {
	c.questions = append(c.questions, question{typeName, number, judge})
}

func (c *checker) compare(name, part string, goType reflect.Type, want cType) {
	if !c.holdsAddress(goType, want) && !want.matches(goType) {
		c.faultf(name, "%s is %v in Go and %v in C", part, goType, want)
	}
}

// holdsAddress reports whether a device's address stands for a C pointer, there or behind a pointer.
func (c *checker) holdsAddress(goType reflect.Type, want cType) bool {
	if want.Class != pointer || want.Size != goType.Size() {
		return false
	}
	return slices.Contains(c.addresses, goType) || goType.Kind() == reflect.Pointer && c.holdsAddress(goType.Elem(), want.Parts[0])
}

var versionMark = regexp.MustCompile(`_v\d+`)

func unversioned(name string) string { return versionMark.ReplaceAllString(name, "") }

func (c *checker) symbol(s dl.Symbol) {
	for i, name := range s.Names {
		plain := unversioned(name)
		selected := c.selected[plain]
		switch {
		case selected != plain && selected != name:
			// Only a fallback for older libraries may be a name that these headers have left behind.
			if !slices.Contains(s.Names[:i], selected) {
				c.faultf(name, "the headers select %s", selected)
			}
		case !c.Defines(name) && slices.Contains(s.Names[i+1:], plain):
			// These headers are from before the version, and the fallback serves them.
		case c.require(name):
			c.later("decltype("+name+")", "0", func(want cType) { c.signature(name, s.Type, want) })
		}
	}
}

func (c *checker) signature(name string, goType reflect.Type, want cType) {
	if want.Class != function {
		c.faultf(name, "it is not a function")
		return
	}
	result, parameters := want.Parts[0], want.Parts[1:]
	if result.Class != void || !isInteger(goType.Out(0)) {
		c.compare(name, "the result", goType.Out(0), result)
	}
	if goType.NumIn() != len(parameters) {
		c.faultf(name, "it has %d parameters in Go and %d in C", goType.NumIn(), len(parameters))
		return
	}
	for i, parameter := range parameters {
		c.compare(name, fmt.Sprint("parameter ", i+1), goType.In(i), parameter)
	}
}

func (c *checker) constant(name string, value int64) {
	if !c.require(name) {
		return
	}
	c.later("void", name, func(want cType) {
		if want.Number != value {
			c.faultf(name, "it is %d in Go and %d in C", value, want.Number)
		}
	})
}

func (c *checker) layout(s Struct) {
	fields := slices.DeleteFunc(slices.Collect(s.Type.Fields()), func(f reflect.StructField) bool { return f.Name == "_" })
	if len(fields) != len(s.Members) {
		c.faultf(s.Name, "%d members are named for %d fields", len(s.Members), len(fields))
		return
	}
	if !c.require(s.Name) {
		return
	}
	c.later(s.Name, "alignof("+s.Name+")", func(want cType) {
		c.compare(s.Name, "the whole", s.Type, want)
		if int64(s.Type.Align()) < want.Number {
			c.faultf(s.Name, "it is aligned to %d in Go and %d in C", s.Type.Align(), want.Number)
		}
	})
	for i, member := range s.Members {
		c.later("decltype("+s.Name+"::"+member+")", "offsetof("+s.Name+", "+member+")", func(want cType) {
			c.compare(s.Name, member, fields[i].Type, want)
			if int64(fields[i].Offset) != want.Number {
				c.faultf(s.Name, "%s is at %d in Go and %d in C", member, fields[i].Offset, want.Number)
			}
		})
	}
}

func (c *checker) statuses(enum string, table driver.CodeTable) {
	names := c.enumerators(enum)
	if len(names) == 0 {
		c.faultf(enum, "the headers have no such enum")
		return
	}
	for code, row := range table {
		if slices.Contains(names, row.Name) {
			c.constant(row.Name, int64(code))
		} else {
			c.faultf(row.Name, "it is not in %s", enum)
		}
	}
	for _, name := range names {
		c.later("void", name, func(want cType) {
			if _, listed := table[int(want.Number)]; !listed && want.Number != 0 {
				c.faultf(name, "the table has no row for %d", want.Number)
			}
		})
	}
}
