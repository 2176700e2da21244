package cuda

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/device"
	"github.com/accel/accel/bench/internal/target"
)

// These give the C peer what accel cannot find in the second process.
const peerBLASVariable, peerImageVariable = "PEER_CUBLAS", "PEER_IMAGE"

// BenchmarkDriverOnlyGemm is [BenchmarkGemm] with NVRTC and cuBLAS hidden from accel, and not from
// its peer. Libraries are sought once, so that takes a process of its own.
func BenchmarkDriverOnlyGemm(b *testing.B) {
	if os.Getenv(peerBLASVariable) == "" {
		rerunWithoutToolkit(b)
		b.SkipNow() // the other process has printed the results
	}
	require.Error(b, library("NVRTC").Err)
	require.Error(b, library("cuBLAS").Err)
	image, err := os.ReadFile(os.Getenv(peerImageVariable))
	require.NoError(b, err)
	r := &rig{TB: b, h: device.Open(b, "cuda:0", accel.PlainFloat32())}
	r.c, err = newCPeer(image, os.Getenv(peerBLASVariable))
	r.ok(err)
	b.Cleanup(func() { assert.NoError(b, r.c.close()) })
	gemmOfEachType(b, r, map[string]*target.Row{"float32": target.DriverOnlyFloat32, "float16": target.DriverOnly16Bit, "bfloat16": target.DriverOnly16Bit})
}

func rerunWithoutToolkit(b *testing.B) {
	folder := b.TempDir()
	image := filepath.Join(folder, "image")
	require.NoError(b, os.WriteFile(image, newRig(b).program.Image(), 0o600))
	self, err := os.Executable()
	require.NoError(b, err)
	_, cases, _ := strings.Cut(flag.Lookup("test.bench").Value.String(), "/")
	rerun := exec.Command(self, "-test.run=^$", "-test.bench=^"+b.Name()+"$/"+cases,
		"-test.benchtime="+flag.Lookup("test.benchtime").Value.String(), fmt.Sprint("-test.v=", testing.Verbose()))
	rerun.Env = append(os.Environ(), "ACCEL_NVRTC_LIBRARY="+folder, "ACCEL_CUBLAS_LIBRARY="+folder,
		peerBLASVariable+"="+library("cuBLAS").Path, peerImageVariable+"="+image)
	rerun.Stdout, rerun.Stderr = os.Stdout, os.Stderr
	require.NoError(b, rerun.Run())
}
