package gokernel

import (
	_ "embed"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/clsource"
	"github.com/accel/accel/internal/dialect"
	"github.com/accel/accel/internal/engine"
)

var (
	//go:embed prelude/basics.h
	basicsText string
	//go:embed prelude/numbers.h
	numbersText string
	//go:embed prelude/complex.h
	complexText string
	//go:embed prelude/atomics.h
	atomicsText string
	//go:embed prelude/kernel.h
	kernelText string
	//go:embed prelude/group.h
	groupText string
)

// What translated code calls shows what it needs. No Go name survives into a form that matches.
var (
	usesFloat64     = regexp.MustCompile(`\b(f64|F64|c128)|_f64_`)
	usesComplex     = regexp.MustCompile(`\bc(64|128)`)
	usesAtomics     = regexp.MustCompile(`\b(global|shared)_[uf]`)
	usesWideAtomics = regexp.MustCompile(`\b(global|shared)_[uf]64`)
	ownError        = regexp.MustCompile(`accel: ([^\n"]+)`)
)

// Source returns the whole program for a device.
func (in *Instance) Source(info *driver.Info, language driver.Language, v Variant) driver.Source {
	text := dialect.Start(info, language)
	section := func(part string, wanted bool) {
		if wanted {
			text.WriteString(part)
		}
	}
	hasComplex := usesComplex.MatchString(in.Code)
	text.Define("FLOAT64", info.Types.Has(driver.Float64) && (hasComplex || usesFloat64.MatchString(in.Code)))
	text.Define("WIDE_ATOMICS", usesWideAtomics.MatchString(in.Code))
	text.Define("NARROW", v.Narrow)
	text.Define("UNROLLS", strings.Contains(in.Code, "UNROLL_8"))
	text.Define("MAY_FAIL", in.mayFail(v))
	text.Define("LAST_GROUP_FINISHES", lastGroupFinishes(info))
	text.Define("WHOLE", v.Whole)
	text.Define("OFFSETS", engine.PassesOffsets(info))
	fmt.Fprintf(text, "#define SIDES %d\n#define PROOFS U64(%d)\n", v.Sides, v.Proofs)
	text.Define("ALIGNED", v.Aligned)
	text.Define("SPECIAL", v.Special)
	if v.Special {
		text.WriteString("#define SET_CONSTANT(word)")
		for i := range len(v.Constant) / 8 {
			fmt.Fprintf(text, " word[%d] = U64(%d);", i, binary.LittleEndian.Uint64(v.Constant[8*i:]))
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(text, "#define THREADS_X %du\n#define THREADS_Y %du\n#define THREADS_Z %du\n", v.Group[0], v.Group[1], v.Group[2])
	text.WriteString(basicsText + numbersText + kernelText + groupText)
	section(complexText, hasComplex)
	section(dialect.Float16, strings.Contains(in.Code, "half_"))
	section(atomicsText, usesAtomics.MatchString(in.Code))
	text.WriteString(in.Code)

	source := driver.Source{Name: "kernel", Text: text.String()}
	switch language {
	case driver.CUDAC:
		source.Options = []string{"--fmad=false", "-w"}
	case driver.HIPC:
		source.Options = []string{"-ffp-contract=off", "-w"}
	default:
		source.Options = []string{clsource.OwnKernel, "-w"}
		if info.Features.Has(driver.ExactDivision) {
			source.Options = append(source.Options, "-cl-fp32-correctly-rounded-divide-sqrt")
		}
	}
	return source
}
