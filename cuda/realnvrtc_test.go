//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/sample"
)

func withEachNVRTC(t *testing.T, body func(*rig, *accel.Handle)) {
	withEachToolkit(t, func(r *rig) {
		h := r.Open("cuda")
		// If NVRTC can start the driver, it goes on to use a private interface that the double lacks.
		r.FailFrom("cuInit", 1, 100)
		body(r, h)
	}, "", "ACCEL_NVRTC_LIBRARY")
}

func TestTheRealNVRTCNamesTheLine(t *testing.T) {
	withEachNVRTC(t, func(r *rig, h *accel.Handle) {
		e := r.Fails(second(accel.Compile(h, accel.Source{Name: "broken.cu", Text: "\n__global__ void f() { nonsense(); }"})), accel.ErrCompile)
		assert.Regexp(r, `broken\.cu\(2\).*nonsense`, e.Log)
	})
}

func TestAHeadersByteOrderMarkIsNamed(t *testing.T) {
	withEachNVRTC(t, func(r *rig, h *accel.Handle) {
		folder := r.TempDir()
		require.NoError(r, os.WriteFile(filepath.Join(folder, "marked.h"), []byte("\uFEFF#define ANSWER 42\r\n"), 0o600))
		_, err := accel.Compile(h, accel.Source{Text: `#include "marked.h"`, Options: []string{"-I" + folder}})
		e := r.Fails(err, accel.ErrCompile)
		assert.Contains(r, e.Text, "byte-order mark")
		assert.Contains(r, e.Log, "marked.h")
	})
}

func sourcesForNVRTC() []driver.Source {
	sources := []driver.Source{addSource}
	for _, source := range owngemm.Sources(driver.CUDAC) {
		if strings.Contains(source.Text, "#define WGMMA_SHAPE") && source.Name != "gemm_float16_float16_packed" {
			continue // each takes seconds, and they differ in little
		}
		sources = append(sources, source)
		// Before sm_90 the products in float64 use another instruction, and before sm_80 none.
		if strings.Contains(source.Text, "#define MATRIX_UNITS 1") && strings.Contains(source.Name, "float64") {
			for _, arch := range []string{"sm_80", "sm_75"} {
				source.Options = []string{"--gpu-architecture=" + arch}
				sources = append(sources, source)
			}
		}
	}
	return sources
}

func TestTheRealNVRTCCompiles(t *testing.T) {
	t.Parallel()
	const batchSize = 12 // well within a child's time on a busy machine
	for i, batch := range slices.Collect(slices.Chunk(sample.Of(sourcesForNVRTC()), batchSize)) {
		t.Run(fmt.Sprint("batch", i), func(t *testing.T) { compilesWithEachNVRTC(t, batch) })
	}
}

func compilesWithEachNVRTC(t *testing.T, sources []driver.Source) {
	withEachNVRTC(t, func(r *rig, h *accel.Handle) {
		// The double cannot run real code, so an image has passed once it reaches the driver.
		r.FailFrom("cuModuleLoadDataEx", 1, 999)
		for _, source := range sources {
			require.ErrorContains(r, second(accel.Compile(h, source)), "cuModuleLoadDataEx returned 999", "%s %s", source.Name, source.Options)
		}
	})
}
