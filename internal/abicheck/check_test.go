package abicheck_test

import (
	"os/exec"
	"reflect"
	"runtime"
	"strconv"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/abicheck"
	"github.com/accel/accel/internal/dl"
)

type settings struct {
	Kind  byte
	_     [7]byte
	Scale float64
	Sizes [3]int32
}

func symbol[F any](names ...string) dl.Symbol {
	return dl.Symbol{Names: names, Type: reflect.TypeFor[F]()}
}

func layout[T any]() []abicheck.Struct {
	return []abicheck.Struct{{Type: reflect.TypeFor[T](), Name: "settings", Members: []string{"kind", "scale", "sizes"}}}
}

func check(t *testing.T, binding abicheck.Binding) []string {
	if _, err := exec.LookPath("c++"); err != nil || runtime.GOOS == "windows" || strconv.IntSize != 64 {
		t.Skip("this test needs c++ and a 64-bit Unix")
	}
	headers, err := abicheck.ReadHeaders([]string{"-Itestdata"}, "vendor.h")
	require.NoError(t, err)
	faults, err := headers.Check(binding)
	require.NoError(t, err)
	return faults
}

func TestRightBindingPasses(t *testing.T) {
	assert.Empty(t, check(t, abicheck.Binding{
		Symbols: []dl.Symbol{
			symbol[func(*unsafe.Pointer, uintptr) int32]("allocate_v2", "allocate"),
			symbol[func(uintptr, settings, *float32, float32) int32]("configure_v2", "configure"),
			symbol[func(uintptr, *int16) int32]("notify"),
			symbol[func(uintptr, uint64) int32]("notify"),
		},
		Addresses: []reflect.Type{reflect.TypeFor[uint64]()},
		Constants: map[string]int64{"FLAG": 16, "END": 2},
		Structs:   layout[settings](),
		Statuses:  map[string]driver.CodeTable{"result": {1: {Name: "FAILED"}, 5: {Name: "BUSY"}}},
	}))
}

func TestWrongSignaturesAreCaught(t *testing.T) {
	assert.ElementsMatch(t, []string{
		"absent: the headers do not declare it",
		"FLAG: it is not a function",
		"allocate: the headers select allocate_v2",
		"allocate_v1: the headers select allocate_v2",
		"allocate_v2: it has 1 parameters in Go and 2 in C",
		"allocate_v2: parameter 1 is *uint32 in Go and pointer to pointer to void in C",
		"allocate_v2: parameter 2 is uint32 in Go and 8-byte integer in C",
		"allocate_v2: the result is int64 in Go and 4-byte integer in C",
		"configure: parameter 1 is uint64 in Go and pointer to opaque in C",
		"configure: parameter 2 is *abicheck_test.settings in Go and 32-byte aggregate in C",
		"configure: parameter 3 is *int32 in Go and pointer to 4-byte float in C",
		"configure: parameter 4 is int32 in Go and 4-byte float in C",
	}, check(t, abicheck.Binding{Symbols: []dl.Symbol{
		symbol[func() int32]("absent", "FLAG"),
		symbol[func(*uintptr, uintptr) int32]("allocate"),
		symbol[func(*uint32, uint32) int32]("allocate_v1"),
		symbol[func(*uintptr) int32]("allocate_v2"),
		symbol[func(*uint32, uint32) int64]("allocate_v2"),
		symbol[func(uint64, *settings, *int32, int32) int32]("configure"),
	}}))
}

func TestWrongNumbersAreCaught(t *testing.T) {
	assert.ElementsMatch(t, []string{
		"ABSENT: the headers do not declare it",
		"END: it is 3 in Go and 2 in C",
		"BUSY: it is 1 in Go and 5 in C",
		"BUSY: the table has no row for 5",
		"FLAG: it is not in result",
		"handle: the headers have no such enum",
	}, check(t, abicheck.Binding{
		Constants: map[string]int64{"ABSENT": 0, "END": 3},
		Statuses:  map[string]driver.CodeTable{"result": {1: {Name: "BUSY"}, 16: {Name: "FLAG"}}, "handle": {}},
	}))
}

func TestWrongLayoutIsCaught(t *testing.T) {
	type narrow struct {
		Kind  byte
		Scale float32
		Sizes [3]int32
	}
	assert.ElementsMatch(t, []string{
		"settings: the whole is abicheck_test.narrow in Go and 32-byte aggregate in C",
		"settings: it is aligned to 4 in Go and 8 in C",
		"settings: scale is float32 in Go and 8-byte float in C",
		"settings: scale is at 4 in Go and 8 in C",
		"settings: sizes is at 8 in Go and 16 in C",
	}, check(t, abicheck.Binding{Structs: layout[narrow]()}))
}

func TestEveryConstantNeedsACName(t *testing.T) {
	values, err := abicheck.ReadConstants(map[string]string{"flag": "FLAG", "none": "NONE"}, "testdata/numbers.go")
	require.NoError(t, err)
	assert.Equal(t, map[string]int64{"FLAG": 16, "NONE": -1}, values)

	_, err = abicheck.ReadConstants(map[string]string{"flag": "FLAG", "gone": "GONE"}, "testdata/numbers.go")
	assert.ErrorContains(t, err, "none has been given no C name")
	assert.ErrorContains(t, err, "gone is not a constant")
}
