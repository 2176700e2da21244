package rocm

import (
	"regexp"
	"slices"
	"strings"
)

// targetID is a processor and the settings of its features, such as gfx90a:sramecc+:xnack-.
type targetID string

// isaPrefix turns a targetID into the name of an instruction set.
const isaPrefix = "amdgcn-amd-amdhsa--"

func (t targetID) parts() (processor string, features []string) {
	parts := strings.Split(string(t), ":")
	return parts[0], parts[1:]
}

func (t targetID) processor() string {
	processor, _ := t.parts()
	return processor
}

// CDNA has matrix instructions, and so has RDNA from its third generation on.
var withMatrixUnits = regexp.MustCompile(`^gfx(908|90a|9[45].|1[1-9]..)$`)

func (t targetID) hasMatrixUnits() bool { return withMatrixUnits.MatchString(t.processor()) }

// genericFamilies gives the processors that run each generic target's code.
var genericFamilies = map[string]*regexp.Regexp{
	"gfx9-generic":    regexp.MustCompile(`^gfx90[02469c]$`),
	"gfx9-4-generic":  regexp.MustCompile(`^gfx9[45].$`),
	"gfx10-1-generic": regexp.MustCompile(`^gfx101.$`),
	"gfx10-3-generic": regexp.MustCompile(`^gfx103.$`),
	"gfx11-generic":   regexp.MustCompile(`^gfx11[05].$`),
	"gfx12-generic":   regexp.MustCompile(`^gfx120.$`),
}

// fit is 0 if the device t cannot run code built for another target, and is larger the more
// particular to t that code is.
func (t targetID) fit(code targetID) int {
	processor, has := t.parts()
	builtFor, needs := code.parts()
	if slices.ContainsFunc(needs, func(feature string) bool { return !slices.Contains(has, feature) }) {
		return 0
	}
	if builtFor == processor {
		return 2 + len(needs)
	}
	if family := genericFamilies[builtFor]; family != nil && family.MatchString(processor) {
		return 1
	}
	return 0
}
