package rocm

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/opencl"
)

// Debian's comgr and PoCL each bring a clang, over one LLVM.
func TestTheRealHIPRTCSharesAProcessWithOpenCL(t *testing.T) {
	useHIPRTC := func(t *testing.T) {
		source := driver.Source{Name: "k.hip", Text: `extern "C" __global__ void k(int *out) { *out = 1; }`}
		assert.Len(t, compileAndRead(t, wave64, source).Params["k"], 1)
	}
	useOpenCL := func(t *testing.T) {
		devices, err := opencl.Backend{}.Devices()
		if err != nil {
			t.Skip(err)
		}
		context, err := devices[0].Open()
		require.NoError(t, err)
		defer func() { assert.NoError(t, context.Close()) }()
		// A new name keeps the driver from answering out of its cache.
		text := fmt.Sprintf(`__kernel void k%s(__global int *out) { *out = 1; }`, rand.Text())
		_, err = context.(driver.Compiler).Compile(driver.Source{Text: text})
		assert.NoError(t, err)
	}
	for name, steps := range map[string][]func(*testing.T){
		"hiprtc first": {useHIPRTC, useOpenCL, useHIPRTC},
		"OpenCL first": {useOpenCL, useHIPRTC, useOpenCL},
	} {
		t.Run(name, func(t *testing.T) {
			onRealROCm(t, func(t *testing.T) {
				for _, step := range steps {
					step(t)
				}
			})
		})
	}
}
