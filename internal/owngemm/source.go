package owngemm

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/clsource"
	"github.com/accel/accel/internal/dialect"
)

var (
	//go:embed kernels/basics.h
	basicsText string
	//go:embed kernels/elements.h
	elementsText string
	//go:embed kernels/operands.h
	operandsText string
	//go:embed kernels/masked.h
	maskedText string
	//go:embed kernels/unstaged.h
	unstagedText string
	//go:embed kernels/seats.h
	seatsText string
	//go:embed kernels/warpgroups.h
	warpgroupsText string
	//go:embed kernels/fragments.h
	fragmentsText string
	//go:embed kernels/staged.h
	stagedText string
)

// packDepth is the steps of k that one thread packs.
func (t Types) packDepth() int { return max(8, 2*chunk/t.In.Size()) }

// recipe is all that a program is compiled from. Its configuration has passed Check.
type recipe struct {
	Types
	Config
	masked     bool
	narrowed   bool // C is of type In, though its sums are of type Out
	sliceDepth int  // see RunMaskedHalves
}

func (c Config) source(info *driver.Info, language driver.Language, t Types) driver.Source {
	return recipe{Types: t, Config: c}.source(info, language)
}

func (r recipe) source(info *driver.Info, language driver.Language) driver.Source {
	c, t := r.Config, r.Types
	text := dialect.Start(info, language)
	define := text.Define
	defineSides := func(rows, cols string, s sides) {
		define(rows, s.rows)
		define(cols, s.cols)
	}
	define("IN", t.In)
	if r.narrowed {
		define("OUT", t.In)
	} else {
		define("OUT", t.Out)
	}
	define("SUM", t.sum())
	define("IN_BYTES", t.In.Size())
	define("SUM_BYTES", t.sum().Size())
	define("CHUNK", chunk/t.In.Size())
	define("PACKED_A", c.Variant == Packed)
	define("PACKED_B", c.Variant != Direct)
	define("PACK_DEPTH", t.packDepth())
	defineSides("PANEL_ROWS", "PANEL_COLS", c.panel())
	defineSides("GROUP_ROWS", "GROUP_COLS", sides{c.GroupRows, c.GroupCols})
	defineSides("ROWS", "COLS", sides{c.Rows, c.Cols})
	define("SLICES", c.Slices)
	define("DEPTH", c.Depth)
	define("WIDTH", c.Width)
	define("STAGES", c.Stages)
	if r.masked {
		define("MASK_SIDE", MaskSide)
		define("PACKED_PART", packedPart)
	}
	product := unstagedText
	if c.staged() {
		define("MATRIX_UNITS", c.MatrixUnits)
		defineSides("TEAM_ROWS", "TEAM_COLS", c.team())
		defineSides("ROW_RUN", "COL_RUN", c.runs(t))
		defineSides("A_PAD", "B_PAD", c.padding(t))
		product = seatsText + fragmentsText + stagedText
	}
	if c.Warpgroups {
		registers, operands := c.sumOperands()
		define("WGMMA_SHAPE", fmt.Sprintf(`"m64n%dk16"`, c.tile().cols))
		define("WGMMA_REGISTERS", fmt.Sprintf(`"{%s}, %%%d, %%%d"`, registers, 2*c.Cols, 2*c.Cols+1))
		define("WGMMA_SUMS", operands)
		define("SLICE_DEPTH", r.sliceDepth)
		product = seatsText + warpgroupsText
	}
	text.WriteString(basicsText + dialect.Float16 + elementsText + operandsText + maskedText + product)
	source := driver.Source{Name: fmt.Sprintf("gemm_%v_%v_%s", t.In, t.Out, c.Variant), Text: text.String()}
	switch {
	case language == driver.OpenCLC:
		source.Options = []string{"-w", clsource.OwnKernel} // PoCL counts warnings on the process's standard error
	case language == driver.CUDAC && c.Warpgroups:
		source.Options = []string{"--gpu-architecture=" + warpgroupArch + "a"}
	}
	return source
}

// sumOperands lists a thread's sums in wgmma's order, for inline PTX.
func (c Config) sumOperands() (registers, operands string) {
	var numbers, sums []string
	for n := range 2 * c.Cols {
		numbers = append(numbers, fmt.Sprint("%", n))
		sums = append(sums, fmt.Sprintf(`"+f"(sums[%d][%d])`, n/2%2, n/4*2+n%2))
	}
	return strings.Join(numbers, ","), strings.Join(sums, ", ")
}

// Sources returns the program of every configuration in the tables that a device with this
// language can be given, for each pair of types. Each has a kernel named gemm.
func Sources(language driver.Language) []driver.Source {
	var sources []driver.Source
	for _, t := range Pairs() {
		for _, c := range tabled(t, scopesOfLanguage(language)) {
			sources = append(sources, c.source(&driver.Info{Language: language}, language, t))
		}
	}
	return sources
}

// tabled returns the distinct configurations for t in the given scopes.
func tabled(t Types, scopes []string) []Config {
	var configs []Config
	for _, scope := range scopes {
		for _, class := range Classes() {
			for _, e := range entriesFor(scope, t, class) {
				if !slices.Contains(configs, e.config) {
					configs = append(configs, e.config)
				}
			}
		}
	}
	return configs
}
