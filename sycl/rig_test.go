//go:build linux && amd64 && (sycl || !(cpu || cuda || opencl || rocm || cnnl || ascend))

package sycl_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/sycl"
)

func loaderIn(t *testing.T, root string) string {
	path := filepath.Join(root, "lib", "libur_loader.so.0")
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	return path
}

// cleanEnv leaves only what a test then sets to say where libraries and drivers are.
func cleanEnv(t *testing.T, env ...string) []string {
	return append([]string{
		"ACCEL_CACHE=" + t.TempDir(), "ACCEL_SYCL_LIBRARY=", "ACCEL_OCLOC_LIBRARY=" + t.TempDir(),
		"CONDA_PREFIX=", "LD_LIBRARY_PATH=", "OCL_ICD_VENDORS=",
	}, env...)
}

// onEachRelease runs f in a process that has only activated the release's conda environment.
func onEachRelease(t *testing.T, f func(*testing.T)) {
	sycl.EachRelease(t, func(t *testing.T, root string) {
		loaderIn(t, root)
		if child.RunWith(t, func() []string { return cleanEnv(t, "CONDA_PREFIX="+root) }) {
			f(t)
		}
	})
}

func release20253(t *testing.T) (loader string) {
	for _, root := range filepath.SplitList(os.Getenv("ACCEL_SYCL_ROOTS")) {
		if found, _ := filepath.Glob(filepath.Join(root, "conda-meta", "intel-sycl-rt-2025.3*")); len(found) > 0 {
			return loaderIn(t, root)
		}
	}
	t.Skip("ACCEL_SYCL_ROOTS lists no conda prefix with intel-sycl-rt 2025.3")
	return ""
}

var symbolsOf20253 = []string{
	"urEnqueueKernelLaunch", "urKernelSetArgValue", "urKernelSetArgPointer", "urKernelSetArgLocal",
	"urEnqueueEventsWaitWithBarrierExt", "urUSMPoolSetInfoExp",
}

// disguised returns the environment for testdata/disguise.c with these symbols beside the common ones.
func disguised(t *testing.T, symbols []string, flags ...string) []string {
	source, err := os.ReadFile("testdata/disguise.c")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "libur_loader.so.0")
	forwarded := strings.Join(slices.Concat(sycl.CommonNames(), []string{"urPlatformGet"}, symbols), ") FORWARD(")
	cc := exec.Command("cc", append(flags, "-std=gnu11", "-shared", "-fPIC", "-o", path,
		fmt.Sprintf("-DREAL=%q", release20253(t)), "-DFORWARDED=FORWARD("+forwarded+")", "-xc", "-", "-ldl")...)
	cc.Stdin = strings.NewReader(string(source))
	output, err := cc.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return cleanEnv(t, "ACCEL_SYCL_LIBRARY="+path)
}

// oclocEnv also finds the compilers that ocloc opens by name, if they were unpacked beside it.
func oclocEnv(root string) []string {
	folder := filepath.Join(root, "usr", "lib", "x86_64-linux-gnu")
	return []string{"ACCEL_OCLOC_LIBRARY=" + folder, "LD_LIBRARY_PATH=" + folder}
}

func open(t *testing.T, filter string, opts ...accel.Option) *accel.Handle {
	h, err := accel.Open(filter, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, h.Close()) })
	return h
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

// mirror has every kind of parameter, with the __local one among the others.
const mirror = `
typedef struct { int plus, times; long unused; } change;
kernel void mirror(global int *values, local int *staged, short last, change c, constant int *extra, int3 more) {
    int i = get_local_id(0);
    staged[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[i] = staged[last - i] * c.times + c.plus + *extra + more.z;
}
kernel void spare(local int *unused) {}
kernel void twice(local int *a, local int *b) {}
kernel void sampled(sampler_t s) {}
`

type change struct {
	Plus, Times int32
	_           int64
}

func checkMirror(t *testing.T, h *accel.Handle, p *accel.Program) {
	k := must(p.Kernel("mirror"))(t)
	values, extra := must(accel.Upload(h, []int32{1, 2, 3}))(t), must(accel.Upload(h, []int32{100}))(t)
	grid := accel.Groups(1).Of(3).Shared(12)
	args := []accel.Arg{values.Arg(), accel.Value(int16(2)), accel.Value(change{Plus: 5, Times: 10}), extra.ReadOnly(), accel.Value([4]int32{2: 1000})}
	require.NoError(t, k.Launch(h, grid, args...))
	assert.Equal(t, []int32{1135, 1125, 1115}, must(values.Download())(t))

	for i, wrong := range []accel.Arg{accel.Value(int64(1)), accel.Value(int32(2)), accel.Value(int32(1)), accel.Value(int64(1)), values.Arg()} {
		changed := slices.Clone(args)
		changed[i] = wrong
		assert.ErrorIs(t, k.Launch(h, grid, changed...), accel.ErrInvalidArgument, "argument %d", i)
	}
	assert.NoError(t, must(p.Kernel("spare"))(t).Launch(h, accel.Threads(1)))
	for name, status := range map[string]accel.Status{"twice": accel.ErrUnsupported, "sampled": accel.ErrUnsupported, "absent": accel.ErrInvalidArgument} {
		_, err := p.Kernel(name)
		assert.ErrorIs(t, err, status, name)
	}
	assert.NoError(t, h.Sync(t.Context()))
}

func compileMirror(t *testing.T, h *accel.Handle) *accel.Program {
	return must(accel.Compile(h, accel.Source{Text: mirror}))(t)
}
