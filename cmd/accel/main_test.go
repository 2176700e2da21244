package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
	"github.com/accel/accel/internal/double"
)

// A process looks for libraries only once, so each test that sets them up runs the command in a child.
const (
	childVariable = "ACCEL_TEST_AS_COMMAND"
	// failVariable names an entry point of the double that is to fail, with a code that no vendor uses.
	failVariable = "ACCEL_TEST_FAILING_ENTRY_POINT"
)

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	if entryPoint := os.Getenv(failVariable); entryPoint != "" {
		controls, err := double.OpenControls(os.Getenv("ACCEL_CUDA_LIBRARY"))
		if err != nil {
			panic(err)
		}
		controls.FailFrom(entryPoint, 1, 12345)
	}
	main()
}

type output struct {
	stdout, stderr string
	status         int
}

func runHere(args ...string) output {
	var stdout, stderr strings.Builder
	status := run(args, &stdout, &stderr)
	return output{stdout.String(), stderr.String(), status}
}

func runChild(t *testing.T, env []string, args ...string) output {
	t.Helper()
	var stdout, stderr strings.Builder
	child := exec.CommandContext(t.Context(), os.Args[0], args...)
	child.Env = slices.Concat(os.Environ(), []string{childVariable + "=1", "ACCEL_DEVICE=", "ACCEL_TUNING=off", "XDG_CACHE_HOME=" + t.TempDir()}, env)
	child.Stdout, child.Stderr = &stdout, &stderr
	if err := child.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(t, err)
	}
	return output{stdout.String(), stderr.String(), child.ProcessState.ExitCode()}
}

func TestHelp(t *testing.T) {
	for _, c := range commands {
		assert.Contains(t, runHere("help").stdout, c.summary)
		help := runHere("help", c.name)
		assert.Zero(t, help.status)
		assert.Contains(t, help.stdout, "Usage: accel "+c.name)
		assert.Equal(t, help, runHere(c.name, "-h"))
	}
}

func TestUsageErrors(t *testing.T) {
	for line, message := range map[string]string{
		"":                    "Usage: accel <command>",
		"benhc":               `unknown command "benhc"`,
		"help benhc":          `unknown command "benhc"`,
		"devices -xml":        "not defined: -xml",
		"bench cuda":          `unexpected argument "cuda"`,
		"bench -size 0":       "from 1 to 32768",
		"bench -type fp8":     `"fp8" is not one of float64, float32, float16, bfloat16, int8`,
		"tune -shape round":   `"round" is not one of vector, skinny`,
		"tune -time -1s":      "-time must be positive",
		"bench -time 0s":      "-time must be positive",
		"bench -device cudda": `"cudda" is neither a back end`,
	} {
		got := runHere(strings.Fields(line)...)
		assert.Equal(t, exitUsage, got.status, line)
		assert.Contains(t, got.stderr, message, line)
		assert.Empty(t, got.stdout, line)
	}
}

func TestAbsentDeviceIsAFailure(t *testing.T) {
	got := runHere("bench", "-device", "cpu:cpu:7")
	assert.Equal(t, exitFailure, got.status)
	assert.Contains(t, got.stderr, "cpu:0: the filter does not match it")
}

func TestDevicesJSON(t *testing.T) {
	type device struct{ Filter, Backend, Type, Arch string }
	type backend struct {
		Name, Reason string
		Linked       bool
	}
	var report struct {
		Devices  []device
		Backends []backend
	}
	require.NoError(t, json.Unmarshal([]byte(runHere("devices", "-json").stdout), &report))
	assert.Contains(t, report.Devices, device{"cpu:0", "cpu", "cpu", runtime.GOARCH})
	assert.Contains(t, report.Backends, backend{Name: "cpu", Linked: true})
	for _, b := range report.Backends {
		offers := slices.ContainsFunc(report.Devices, func(d device) bool { return d.Backend == b.Name })
		assert.Equal(t, offers, b.Reason == "", b.Name)
	}
}

func TestBenchPrintsTheChosenTypes(t *testing.T) {
	got := runHere("bench", "-device", "cpu:0", "-size", "33", "-type", "INT8, float16", "-time", "1ms")
	require.Zero(t, got.status, got.stderr)
	assert.Regexp(t, `RATE\nfloat16 to float16 +33 .*FLOP/s\nfloat16 to float32 +33 .*FLOP/s\nint8 to int32 +33 .*[MG]OP/s\nSampled`, got.stdout)
	assert.Regexp(t, `\nhost to device +\d+ MiB .*B/s\n`, got.stdout)
}

func TestBenchLeavesOutTypesWhenItsTimeIsSpent(t *testing.T) {
	var out strings.Builder
	b := bench{filter: "cpu:0", types: []string{"float64", "float32"}, duration: time.Millisecond, patience: -time.Hour}
	require.NoError(t, b.run(&out))
	assert.Regexp(t, `\nfloat64 to float64 .*FLOP/s\nfloat32 to float32 .*no time left`, out.String())
}

func TestWithCUDADouble(t *testing.T) {
	if !slices.ContainsFunc(accel.Backends(), func(b accel.Backend) bool { return b.Name == "cuda" && b.Linked }) {
		t.Skip("CUDA is not in this build")
	}
	dir, empty := double.BuildCUDA(t, double.CUDAOptions{Memory: 64 << 20}), t.TempDir()
	// Other runtimes would add their devices, and seconds of compiling to each self-test.
	alone := []string{"ACCEL_OPENCL_LIBRARY=" + empty, "ACCEL_SYCL_LIBRARY=" + empty, "ACCEL_HIP_LIBRARY=" + empty, "ACCEL_HIPRTC_LIBRARY=" + empty}
	with := func(env ...string) []string { return slices.Concat(double.CUDAEnv(dir), alone, env) }
	const bench = "bench -size 16 -time 1ms"
	noToolkit := with("ACCEL_CUBLAS_LIBRARY="+empty, "ACCEL_NVRTC_LIBRARY="+empty)
	noProducts := with(failVariable + "=cublasGemmEx_64")

	for _, c := range []struct {
		name, args string
		env        []string
		status     int
		patterns   []string
	}{
		{"table", "devices", with(), 0, []string{`\ncuda:gpu:0 .* sm_90 .* 64 MiB +CUDA 13.0\ncuda:gpu:1 `}},
		{"healthy", "doctor", with(), 0, []string{`cuda: 2 devices\n +CUDA driver 13.0\n +path: +/.*libcuda.so.1\n`, "Programs use cuda:gpu:0"}},
		{"no driver", "doctor", with(double.CUDAEnv(empty)...), 0, []string{"cuda: no device\n", "advice: +Install NVIDIA's driver", "Healthy"}},
		{"no toolkit", "doctor", noToolkit, 0, []string{"5 passed, 7 unsupported, 0 failed", "libcublas package"}},
		{"failing products", "doctor", noProducts, 1, []string{`passed, 0 unsupported, [1-7] failed`, "returned 12345", "failed on cuda:gpu:0, cuda:gpu:1\n"}},
		{"failing fills", "doctor", with(failVariable + "=cuMemsetD8Async"), 1, []string{"failed: zeroing, copies"}},
		{"bad default", "doctor", with("ACCEL_DEVICE=cuda:9"), 1, []string{`\$ACCEL_DEVICE "cuda:9"`}},
		{"default device", bench, with("ACCEL_DEVICE=cuda:1"), 0, []string{"^cuda:gpu:1 ", `pinned to device +\d MiB`}},
		{"no rate for a failure", bench, noProducts, 1, []string{"float32 to float32 +- +- +failed", `\d products failed`}},
		{"nothing to time", bench, noToolkit, 1, []string{"int8 to int32 +- +- +unsupported", "runs none of these"}},
		{"vendor's library", "tune -file " + filepath.Join(empty, "tuning.json"), with(), 0, []string{`only\sits\sfallback`, `Pass\s-fallback`}},
		{"no compiler", "tune -file " + filepath.Join(empty, "tuning.json"), noToolkit, 1, []string{"NVRTC not found"}},
		{"too large", "bench -size 8192 -type float32", with(), 1, []string{"1 product failed"}},
	} {
		t.Run(c.args+"/"+c.name, func(t *testing.T) {
			got := runChild(t, c.env, strings.Fields(c.args)...)
			t.Log("\n" + got.stdout + got.stderr)
			assert.Equal(t, c.status, got.status)
			for _, pattern := range c.patterns {
				assert.Regexp(t, pattern, got.stdout+got.stderr)
			}
		})
	}
}

func TestGrowWhileQuick(t *testing.T) {
	grow := func(last int, quick time.Duration, room int) string {
		return fmt.Sprint(growWhileQuick(4, last, quick, func(size int) (time.Duration, error) {
			if size > room {
				return 0, accel.ErrOutOfMemory
			}
			return time.Duration(size), nil
		}))
	}
	assert.Equal(t, "32 <nil>", grow(1000, 20, 1000))
	assert.Equal(t, "64 <nil>", grow(100, 1000, 1000))
	assert.Equal(t, "8 <nil>", grow(1000, 1000, 10))
	assert.Equal(t, "4 out of memory", grow(1000, 1000, 3))
}

func TestFormats(t *testing.T) {
	assert.Equal(t, "  0.5 MB/s", formatRate(5e5, "B"))
	assert.Equal(t, "  1.0 TFLOP/s", formatRate(999.99e9, "FLOP"))
	assert.Equal(t, "  1.5 POP/s", formatRate(1.5e15, "OP"))
	assert.Equal(t, "1.5 GiB", formatBytes(3<<29))

	var wrapped strings.Builder
	long := strings.Repeat("x", 75)
	printWrapped(&wrapped, "é: ", long+" a b\nc "+long+long)
	assert.Equal(t, "é: "+long+" a\n   b\n   c\n   "+long+long+"\n", wrapped.String())
}
