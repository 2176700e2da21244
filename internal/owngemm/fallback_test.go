//go:build opencl || !(cpu || cuda || rocm || sycl || cnnl || ascend)

package owngemm_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/tunefile"
	"github.com/accel/accel/opencl"
)

// disguise presents a real OpenCL device as a GPU that no table knows.
type disguise struct {
	driver.Device
	limits func(*driver.Limits)
	// refuse, if set, can fail the compiling of a source.
	refuse func(source string) bool
}

func (d disguise) Info() driver.Info {
	info := d.Device.Info()
	info.Type, info.Vendor, info.Name, info.Arch, info.Unproven = driver.GPU, "Acme", "Acme 1", "unknown", false
	if d.limits != nil {
		d.limits(&info.Limits)
	}
	return info
}

func (d disguise) Open() (driver.Context, error) {
	context, err := d.Device.Open()
	if err != nil || d.refuse == nil {
		return context, err
	}
	return picky{context, context.(driver.Compiler), d.refuse}, nil
}

type picky struct {
	driver.Context
	driver.Compiler
	refuse func(string) bool
}

func (p picky) Target() (string, error) { return "picky", nil }

func (p picky) Compile(source driver.Source) ([]byte, error) {
	if p.refuse(source.Text) {
		return nil, driver.Errorf(driver.ErrCompile, "out of registers")
	}
	return p.Compiler.Compile(source)
}

type rig struct {
	*testing.T
	h   *engine.Handle
	log *strings.Builder
}

func (d disguise) open(t *testing.T, memoryLimit int64) rig {
	devices, err := opencl.Backend{}.Devices()
	if err != nil {
		t.Skip(err)
	}
	d.Device = devices[0]
	r := rig{T: t, log: new(strings.Builder)}
	r.h, err = engine.NewDevice("opencl", "acme", d).Open(engine.Options{MemoryLimit: memoryLimit, Log: slog.New(slog.NewTextHandler(r.log, nil))}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.h.Close()) })
	return r
}

func (r rig) multiply(p product) {
	p.check(r.T, (*accel.Handle)(r.h), float32Pair, func(g *driver.Gemm, o *engine.Operands) error { return owngemm.Run(r.h, g, o, nil) })
}

// multiplyPacked packs B first. If swapped, it goes on as if the program had asked for Cᵀ.
func (r rig) multiplyPacked(p product, swapped bool) {
	p.check(r.T, (*accel.Handle)(r.h), float32Pair, func(g *driver.Gemm, o *engine.Operands) error {
		constant, layout, lines := &o.B, g.B, g.N
		if o.Swapped = swapped; swapped {
			constant, layout, lines = &o.A, driver.Matrix{Stride: g.A.Stride, Transposed: !g.A.Transposed}, g.M
		}
		form, err := owngemm.PlanPacking(r.h, g.In, g.K, lines)
		require.NoError(r, err)
		packed, err := engine.Alloc[byte](r.h, form.Size(), false)
		require.NoError(r, err)
		defer packed.Free()
		require.NoError(r, form.Pack(r.h, packed, *constant, layout))
		*constant = packed
		return form.Run(r.h, g, o)
	})
}

// tiny has room for one thread in a group, no shared memory, and a grid that needs many launches.
var tiny = disguise{limits: func(l *driver.Limits) {
	l.GroupThreads, l.GroupShape, l.Groups, l.SharedMemory = 1, [3]int{1, 1, 1}, [3]int{1000, 1, 1}, 0
}}

var mediumProduct = product{shape: shape{270, 260, 250}, beta: 1}

func TestAnUnknownDeviceWithTinyLimits(t *testing.T) {
	r := tiny.open(t, 0)
	for range 2 {
		for _, s := range []shape{{300, 1, 200}, {20, 9, 300}, {5, 7, 3}, mediumProduct.shape} {
			r.multiply(product{shape: s, transposeB: true})
		}
	}
	assert.Equal(t, 4, strings.Count(r.log.String(), "using our own GEMM kernel"), "each choice is logged once")
	assert.Contains(t, r.log.String(), "from=default measured=false")
	r.multiplyPacked(mediumProduct, false)
}

func TestPackedOnceInEachClass(t *testing.T) {
	r := disguise{}.open(t, 0)
	for i, s := range []shape{{1, 300, 200}, {9, 70, 300}, {70, 70, 7}, mediumProduct.shape} {
		r.multiplyPacked(everyLayout(s)[i], false)
		r.multiplyPacked(everyLayout(shape{s.n, s.m, s.k})[i], true)
	}
}

func TestWithoutScratchMemory(t *testing.T) {
	const matrix = 270 * 260 * 4
	r := disguise{}.open(t, 3*matrix)
	r.multiply(mediumProduct)
	assert.Contains(t, r.log.String(), "no room to pack")
	disguise{}.open(t, 4*matrix+matrix/2).multiplyPacked(mediumProduct, false)
}

func TestARecordedProductOwnsItsScratch(t *testing.T) {
	r := disguise{}.open(t, 0)
	h := (*accel.Handle)(r.h)
	mediumProduct.check(t, h, float32Pair, func(g *driver.Gemm, o *engine.Operands) error {
		graph, err := h.Record(func(rec *accel.Handle) error { return owngemm.Run((*engine.Handle)(rec), g, o, nil) })
		require.NoError(t, err)
		defer graph.Close()
		r.multiply(product{shape: shape{260, 270, 250}})
		return graph.Replay(h)
	})
}

func TestAKernelThatDoesNotCompileIsPassedOver(t *testing.T) {
	d := disguise{refuse: func(source string) bool { return !strings.Contains(source, "#define STAGES 0") }}
	r := d.open(t, 0)
	r.multiply(product{shape: shape{5, 7, 3}})
	assert.Contains(t, r.log.String(), "out of registers")
}

func TestTheUsersTuningComesFirst(t *testing.T) {
	if !child.RunWith(t, func() []string {
		key := func(class owngemm.Class) tunefile.Key {
			return owngemm.TuningKey(&engine.Device{Backend: "opencl", Info: driver.Info{Vendor: "Acme", Name: "Acme 1", Arch: "unknown"}}, float32Pair, class)
		}
		const fits = `{"variant": "packed-b", "groupRows": 1, "groupCols": 1, "slices": 1, "rows": 4, "cols": 4, "depth": 1, "width": 4}`
		text, err := json.Marshal(map[string]any{"format": 1, "entries": []tunefile.Entry{
			{Key: key(owngemm.Small), Config: []byte(fits)},
			{Key: key(owngemm.Vector), Config: []byte(`{"rows": "many"}`)},
			{Key: key(owngemm.Skinny), Config: []byte(strings.Replace(fits, `"groupRows": 1`, `"groupRows": 2`, 1))},
		}})
		require.NoError(t, err)
		path := filepath.Join(t.TempDir(), "tuning.json")
		require.NoError(t, os.WriteFile(path, text, 0o600))
		return []string{tunefile.Variable + "=" + path}
	}) {
		return
	}
	r := tiny.open(t, 0)
	for s, want := range map[shape]string{
		{5, 7, 3}:     `using our own.*packed-b.*from="tuning file"`,
		{1, 300, 200}: `(?s)WARN.*many.*from=default`,
		{9, 70, 300}:  `(?s)WARN.*2 threads.*from=default`,
	} {
		r.log.Reset()
		r.multiply(product{shape: s})
		assert.Regexp(t, want, r.log.String())
	}
}
