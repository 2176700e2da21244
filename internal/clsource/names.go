// Package clsource holds what the back ends that run OpenCL C share: the names of vendors and
// architectures, the description of kernels' parameters, and the format of compiled images.
package clsource

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/accel/accel/driver"
)

var vendors = []struct {
	name    string
	pattern *regexp.Regexp
}{
	{"NVIDIA", regexp.MustCompile(`(?i)\bnvidia\b`)},
	{"AMD", regexp.MustCompile(`(?i)\b(amd|authenticamd|advanced micro devices)\b`)},
	{"Intel", regexp.MustCompile(`(?i)\b(intel|genuineintel)\b`)},
	{"Arm", regexp.MustCompile(`(?i)\barm\b`)},
	{"Qualcomm", regexp.MustCompile(`(?i)\bqualcomm\b`)},
	{"Apple", regexp.MustCompile(`(?i)\bapple\b`)},
}

// Vendor turns what a runtime reports into NVIDIA, AMD, Intel, Arm, Qualcomm or Apple. Any other
// vendor keeps its name.
func Vendor(reported string) string {
	for _, vendor := range vendors {
		if vendor.pattern.MatchString(reported) {
			return vendor.name
		}
	}
	return strings.TrimSpace(reported)
}

// Identity is what a runtime says about a device. What it cannot say is left zero.
type Identity struct {
	Type    driver.DeviceType
	Name    string
	Version string // the device's version string, which holds the model on Adreno
	// ComputeCapability is NVIDIA's, such as 90.
	ComputeCapability int
	// IPVersion is Intel's, with the generation in its top ten bits.
	IPVersion uint32
}

var (
	amdTarget   = regexp.MustCompile(`\bgfx[0-9a-f]{3,4}\b`)
	maliModel   = regexp.MustCompile(`(?:Mali|Immortalis)[- ]([TG])(\d+)`)
	adrenoModel = regexp.MustCompile(`Adreno(?: ?\(TM\))? ([A-Z]?\d+)`)

	intelGenerations = map[uint32]string{8: "gen8", 9: "gen9", 11: "gen11", 12: "xe", 20: "xe2", 30: "xe3"}

	bifrostModels = []int{31, 51, 52, 71, 72, 76}
	valhallModels = []int{57, 68, 77, 78, 310, 510, 610, 615, 710, 715}
)

// Arch names the architecture: sm_90, gfx942, midgard, bifrost, valhall, 5thgen, adreno740, gen9,
// xe or xe2, GOARCH for a CPU, and otherwise "unknown".
func (id Identity) Arch() string {
	text := id.Name + " " + id.Version
	if id.Type == driver.CPU {
		return runtime.GOARCH
	}
	if id.ComputeCapability > 0 {
		return fmt.Sprint("sm_", id.ComputeCapability)
	}
	if generation, known := intelGenerations[id.IPVersion>>22]; known {
		return generation
	}
	if target := amdTarget.FindString(text); target != "" {
		return target
	}
	if model := maliModel.FindStringSubmatch(text); model != nil {
		return maliFamily(model[1], model[2])
	}
	if model := adrenoModel.FindStringSubmatch(text); model != nil {
		return "adreno" + strings.ToLower(model[1])
	}
	return "unknown"
}

func maliFamily(series, digits string) string {
	number, _ := strconv.Atoi(digits) // one too long to parse is a later model too
	switch {
	case series == "T":
		return "midgard"
	case slices.Contains(bifrostModels, number):
		return "bifrost"
	case slices.Contains(valhallModels, number):
		return "valhall"
	}
	return "5thgen"
}

// Types returns the element types of a device. Kernels widen 16-bit floats, so those need no
// support from it.
func Types(hasFloat64 bool) driver.TypeSet {
	types := driver.SetOf(driver.Float16, driver.BFloat16, driver.Float32, driver.Int8, driver.Int32)
	if hasFloat64 {
		types |= driver.SetOf(driver.Float64)
	}
	return types
}
