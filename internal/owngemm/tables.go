package owngemm

import "slices"

// entry is a row of a table.
type entry struct {
	classes []Class
	sizes   []int // of the operands' elements, in bytes
	config  Config
	// measuredOn names the hardware on which it was timed. Without one, it has only been checked
	// for right results, on other hardware.
	measuredOn string
}

const (
	unmeasured = ""
	hopper     = "NVIDIA H100"
	zen        = "AMD EPYC (AVX2) under PoCL"
)

var (
	vector, skinny, small = []Class{Vector}, []Class{Skinny}, []Class{Small}
	medium, large         = []Class{Medium}, []Class{Large}
	narrow, big           = []Class{Vector, Skinny}, []Class{Medium, Large}
	notBig, notVector     = []Class{Vector, Skinny, Small}, []Class{Skinny, Small, Medium, Large}

	halves, doubles, notDoubles, anySize = []int{2}, []int{8}, []int{1, 2, 4}, []int{1, 2, 4, 8}
)

func staged(v Variant, groupRows, groupCols, rows, cols, depth, width, stages int) Config {
	return Config{v, groupRows, groupCols, 1, rows, cols, depth, width, stages, false}
}

func mma(v Variant, groupRows, groupCols, rows, cols, depth, stages int) Config {
	return Config{v, groupRows, groupCols, 1, rows, cols, depth, 1, stages, true}
}

func unstaged(v Variant, groupRows, groupCols, rows, cols, depth, width int) Config {
	return Config{v, groupRows, groupCols, 1, rows, cols, depth, width, 0, false}
}

func sliced(groupCols, slices, rows, cols, depth int) Config {
	return Config{Direct, 1, groupCols, slices, rows, cols, depth, 1, 0, false}
}

// tables holds each scope's entries, the preferred first. What a scope lacks comes from a wider one.
var tables = map[string][]entry{
	"sm_90": {
		{large, doubles, mma(Packed, 16, 8, 8, 8, 8, 3), unmeasured},
		{medium, doubles, mma(Packed, 16, 8, 4, 8, 8, 4), unmeasured},
	},
	"sm_80": { // the others of its family have few float64 units
		{big, doubles, mma(Packed, 16, 8, 4, 8, 8, 4), unmeasured},
	},
	"nvidia-mma": {
		{big, halves, mma(Packed, 16, 8, 8, 16, 32, 2), unmeasured},
	},
	"NVIDIA": {
		{large, notDoubles, staged(Packed, 16, 16, 8, 8, 16, 4, 2), unmeasured},
	},

	"amd-wave32": {
		{big, notDoubles, staged(Packed, 16, 8, 8, 8, 8, 4, 2), unmeasured},
	},
	"AMD": { // waves of 64
		{vector, anySize, sliced(16, 16, 1, 1, 8), unmeasured},
		{large, notDoubles, staged(Packed, 16, 16, 8, 8, 8, 4, 2), unmeasured},
	},

	"Intel": { // at 16 lanes, a thread has 64 registers
		{big, notDoubles, staged(Packed, 16, 16, 4, 4, 16, 4, 2), unmeasured},
	},

	// The shared memory of a Mali is its ordinary cache, so nothing is staged.
	"midgard": {
		{big, notDoubles, unstaged(Packed, 8, 8, 4, 4, 2, 4), unmeasured},
	},
	"bifrost": {
		{medium, notDoubles, unstaged(PackedB, 8, 8, 4, 4, 4, 4), unmeasured},
		{large, notDoubles, unstaged(Packed, 8, 8, 4, 4, 2, 4), unmeasured},
	},
	"Arm": { // Valhall and later
		{vector, notDoubles, unstaged(Direct, 1, 64, 1, 4, 4, 4), unmeasured},
		{notBig, notDoubles, unstaged(Direct, 4, 16, 5, 4, 2, 4), unmeasured},
		{big, notDoubles, unstaged(PackedB, 8, 8, 4, 4, 4, 4), unmeasured},
	},

	"adreno-early": {
		{big, notDoubles, unstaged(PackedB, 8, 8, 4, 4, 4, 4), unmeasured},
	},
	"Qualcomm": {
		{vector, notDoubles, unstaged(Direct, 1, 64, 1, 4, 4, 4), unmeasured},
		{notBig, notDoubles, unstaged(Direct, 4, 16, 5, 4, 2, 4), unmeasured},
		{big, notDoubles, unstaged(PackedB, 4, 32, 8, 4, 2, 4), unmeasured},
	},

	cpuScope: {
		{vector, anySize, unstaged(Direct, 1, 4, 1, 16, 2, 8), unmeasured},
		{notBig, notDoubles, unstaged(Direct, 8, 2, 4, 16, 1, 8), unmeasured},
		{notBig, doubles, unstaged(Direct, 8, 2, 4, 8, 1, 4), unmeasured},
		{big, notDoubles, unstaged(Packed, 16, 4, 6, 16, 4, 8), unmeasured},
		{big, doubles, unstaged(Packed, 16, 4, 6, 8, 4, 4), unmeasured},
	},

	// These ask less and less of a device, and the last two fit any.
	defaultScope: {
		{vector, anySize, sliced(8, 32, 1, 1, 8), unmeasured},
		{skinny, anySize, sliced(16, 16, 8, 1, 4), unmeasured},
		{small, anySize, staged(Direct, 16, 16, 2, 2, 16, 2, 2), unmeasured},
		{big, anySize, staged(Packed, 16, 16, 4, 4, 8, 2, 2), unmeasured},
		{Classes(), anySize, unstaged(Direct, 4, 8, 4, 4, 1, 4), unmeasured},
		{Classes(), anySize, unstaged(Direct, 1, 1, 4, 4, 1, 4), unmeasured},
		{big, anySize, unstaged(PackedB, 1, 1, 4, 4, 1, 4), unmeasured},
	},
}

func entriesFor(scope string, t Types, class Class) []entry {
	return slices.DeleteFunc(slices.Clone(tables[scope]), func(e entry) bool {
		return !slices.Contains(e.classes, class) || !slices.Contains(e.sizes, t.In.Size())
	})
}
