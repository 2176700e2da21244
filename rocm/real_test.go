package rocm

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/child"
	"github.com/accel/accel/internal/cudahip"
	"github.com/accel/accel/internal/double"
	"github.com/accel/accel/internal/generate"
	"github.com/accel/accel/internal/gokernel"
	"github.com/accel/accel/internal/owngemm"
	"github.com/accel/accel/internal/randomkernel"
	"github.com/accel/accel/internal/sample"
	"github.com/accel/accel/internal/usermodule"
)

// Every release knows these two.
const wave64, wave32 targetID = "gfx90a:sramecc+:xnack-", "gfx1030"

// onRealROCm runs body in a process of its own for each installation. Only the runtime is named,
// so the rest must be found beside it.
func onRealROCm(t *testing.T, body func(*testing.T)) {
	t.Parallel()
	double.WithEachROCm(t, func(t *testing.T, _, libraries string) {
		if child.RunWith(t, func() []string {
			t.Parallel()
			return []string{"ACCEL_HIP_LIBRARY=" + libraries, "ACCEL_HIPRTC_LIBRARY=", "ACCEL_COMGR_LIBRARY="}
		}) {
			body(t)
		}
	})
}

func TestTheRealRuntimeLoads(t *testing.T) {
	onRealROCm(t, func(t *testing.T) {
		_, err := Backend{}.Devices()
		assert.Regexp(t, `^[5-7]\.\d+$`, runtimeLibrary().Version)
		require.NoError(t, hiprtcLibrary().Err)
		assert.Equal(t, filepath.Dir(runtimeLibrary().Path), filepath.Dir(hiprtcLibrary().Path))
		if !exists("/dev/kfd") {
			assert.ErrorIs(t, err, driver.ErrNoDevice)
			assert.ErrorContains(t, err, "hipGetDeviceCount returned 100 hipErrorNoDevice")
		}
	})
}

func compileAndRead(t *testing.T, target targetID, source driver.Source) cudahip.Image {
	t.Helper()
	code, err := compiler{target}.Compile(source)
	require.NoError(t, err, source.Name)
	image, err := target.readImage(code)
	require.NoError(t, err, source.Name)
	return image
}

func TestTheRealHIPRTCRefusesWithoutCrashing(t *testing.T) {
	onRealROCm(t, func(t *testing.T) {
		for _, target := range []targetID{"gfx9999", "gfx90a:nonsense+", "gfx1030:xnack+", "sm_90", ""} {
			_, err := compiler{target}.Compile(driver.Source{Name: "empty"})
			assert.ErrorIs(t, err, driver.ErrUnsupported, target)
			for _, option := range []string{"--offload-arch=", "--gpu-architecture=", "-DTEXT=--offload-arch="} {
				_, err := compiler{wave64}.Compile(driver.Source{Name: "empty", Options: []string{option + string(target)}})
				assert.ErrorIs(t, err, driver.ErrUnsupported, option, target)
			}
		}
		_, err := compiler{wave64}.Compile(driver.Source{Name: "broken.hip", Text: "\n__global__ void f() { nonsense(); }"})
		assert.ErrorIs(t, err, driver.ErrCompile)
		assert.Regexp(t, `:2:.*nonsense`, err)

		precious := filepath.Join(t.TempDir(), "kernel.hip")
		require.NoError(t, os.WriteFile(precious, []byte("mine"), 0o600))
		assert.Empty(t, compileAndRead(t, wave64, driver.Source{Name: "../../../../../.." + precious}).Params)
		text, err := os.ReadFile(precious)
		require.NoError(t, err)
		assert.Equal(t, "mine", string(text))
	})
}

func TestRealCodeObjectsDescribeTheirParameters(t *testing.T) {
	source := driver.Source{Name: "echo.hip", Text: `
struct record { char tag; double weights[40]; };
static_assert(__AMDGCN_WAVEFRONT_SIZE == LANES, "the wavefront");
extern "C" __global__ void echo(char a, float *out, record r, short b) { out[blockIdx.x * blockDim.x] = a + r.weights[2] + b; }
extern "C" __global__ void nothing() {}`}
	param := func(offset, size int, kind driver.ParamKind) cudahip.Param {
		return cudahip.Param{Offset: offset, Param: driver.Param{Size: size, Kind: kind}}
	}
	onRealROCm(t, func(t *testing.T) {
		for target, lanes := range map[targetID]string{wave64: "64", wave32: "32"} {
			source.Options = []string{"-DLANES=" + lanes}
			image := compileAndRead(t, target, source)
			assert.Equal(t, map[string][]cudahip.Param{"nothing": nil, "echo": {
				param(0, 1, driver.ParamValue), param(8, 8, driver.ParamBuffer), param(16, 328, driver.ParamValue), param(344, 2, driver.ParamValue),
			}}, image.Params)
			for i := range image.Code {
				_, err := target.readImage(image.Code[:i])
				require.ErrorIs(t, err, driver.ErrCompile, "cut at %d", i)
				image.Code[i] ^= 0xff
				require.NotPanics(t, func() { _, _ = target.readImage(image.Code) }, "damaged at %d", i)
				image.Code[i] ^= 0xff
			}
		}
	})
}

// A program takes a second or two, so only the first installation compiles them all. The others
// compile one in eight.
func TestTheRealHIPRTCCompilesOurGEMM(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles every configuration")
	}
	t.Parallel()
	const batchSize = 4
	for i, batch := range slices.Collect(slices.Chunk(sample.Of(owngemm.Sources(driver.HIPC)), batchSize)) {
		t.Run(fmt.Sprint("batch", i), func(t *testing.T) {
			onRealROCm(t, func(t *testing.T) {
				if first := filepath.SplitList(os.Getenv("ACCEL_ROCM_ROOTS"))[0]; path.Base(t.Name()) != filepath.Base(first) {
					batch = batch[:1-i%2]
				}
				for _, source := range batch {
					for _, target := range []targetID{wave64, wave32} {
						assert.NotEmpty(t, compileAndRead(t, target, source).Params["gemm"], source.Name)
					}
				}
			})
		})
	}
}

var generatedCode = regexp.MustCompile("(?s)Code: `(.*?)`")

func TestTheRealHIPRTCCompilesGoKernels(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles many kernels")
	}
	installed := filepath.SplitList(os.Getenv("ACCEL_ROCM_ROOTS"))
	onRealROCm(t, func(t *testing.T) {
		generated, err := os.ReadFile("../internal/conformance/gokernels/" + generate.FileName)
		require.NoError(t, err)
		codes := sample.Of(generatedCode.FindAllSubmatch(generated, -1))
		if path.Base(t.Name()) == filepath.Base(installed[0]) {
			// As many as internal/generate runs on each device, unless more are asked for.
			count, _ := strconv.Atoi(os.Getenv("ACCEL_RANDOM_KERNELS"))
			dir := usermodule.New(t, map[string]string{"random.go": randomkernel.Program(1, max(count, randomkernel.Usual), 0)})
			require.NoError(t, generate.Run(dir, nil, false))
			generated, err = os.ReadFile(filepath.Join(dir, generate.FileName))
			require.NoError(t, err)
			codes = append(codes, generatedCode.FindAllSubmatch(generated, -1)...)
		} else {
			codes = codes[:4]
		}
		info := &driver.Info{Types: cudahip.Types, Language: driver.HIPC}
		for i, code := range codes {
			variant := gokernel.Variant{Form: gokernel.Form{Group: [3]int{32, 2, 1}, Sides: 2, Narrow: i%3 > 0, Aligned: true, Special: true}}
			source := (&gokernel.Instance{Code: string(code[1])}).Source(info, driver.HIPC, variant)
			assert.NotEmpty(t, compileAndRead(t, []targetID{wave64, wave32}[i%2], source).Params["run"])
		}
	})
}
