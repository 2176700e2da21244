package conformance

import (
	"cmp"
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel"
)

var kernelCases = []testCase{
	{"KernelOnViews", testKernelOnViews},
	{"KernelArguments", testKernelArguments},
	{"ThreadsAreExact", testExactThreads},
	{"SharedMemory", testSharedMemory},
	{"KernelMisuse", testKernelMisuse},
	{"CompileErrors", testCompileErrors},
	{"SourceAsWindowsSavesIt", testWindowsSource},
	{"HeaderInAnAwkwardFolder", testAwkwardHeader},
	{"CompilingWhateverTheCacheHolds", testDamagedCache},
	{"PrecompiledImages", testImages},
	{"ProgramsCloseAfterTheirLaunches", testProgramClose},
}

//go:embed testdata/kernels.c
var kernels string

// preludes let one source serve every language.
var preludes = map[accel.Language]string{
	accel.CUDAC: `typedef long long int64;
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define THREAD(axis, number) (blockIdx.axis * blockDim.axis + threadIdx.axis)
#define BARRIER __syncthreads
#define SHARED_PARAMETER(type, name)
#define SHARED_DECLARATION(type, name) extern __shared__ type name[]
`,
}

// ownKernels stand in for kernels in a language that no prelude can make them serve.
var ownKernels = map[accel.Language]string{}

func (s *suite) kernels() string { return cmp.Or(ownKernels[s.device.Language], kernels) }

func (s *suite) compile(text string, options ...string) (*accel.Program, error) {
	p, err := accel.Compile(s.h, accel.Source{Name: "conformance.c", Text: preludes[s.device.Language] + text, Options: options})
	if err == nil {
		require.True(s, s.device.Supports(accel.NativeKernels))
	}
	return p, err
}

func (s *suite) program() *accel.Program {
	s.Helper()
	p, err := s.compile(s.kernels())
	s.supported(err)
	return p
}

func (s *suite) kernel(name string) *accel.Kernel { return s.kernelOf(s.program(), name) }

func (s *suite) kernelOf(p *accel.Program, name string) *accel.Kernel {
	s.Helper()
	k, err := p.Kernel(name)
	s.ok(err)
	return k
}

func axpy(k *accel.Kernel, h *accel.Handle, a float32, x, y accel.Buffer[float32]) error {
	group := min(64, h.Device().Limits.GroupThreads)
	return k.Launch(h, accel.Groups((y.Len()+group-1)/group).Of(group), accel.Value(a), x.ReadOnly(), y.Arg(), accel.Value(int32(y.Len())))
}

func testKernelOnViews(s *suite) {
	k := s.kernel("axpy")
	x, y := upload[float32](s, 1, 2, 3, 4), upload[float32](s, 10, 20, 30, 40, 50)
	fork := s.fork()
	s.delay(s.h)
	s.ok(axpy(k, s.h, 2, x.Slice(1, 4), y.Slice(1, 4)))
	s.ok(axpy(k, fork, 1, y.Slice(2, 3), x.Slice(0, 1)))
	assert.Equal(s, []float32{37, 2, 3, 4}, download(s, x))
	assert.Equal(s, []float32{10, 24, 36, 48, 50}, download(s, y))

	// Two views of one allocation, and an empty buffer.
	s.ok(axpy(k, s.h, 1, y.Slice(0, 2), y.Slice(3, 5)))
	s.ok(k.Launch(s.h, accel.Threads(1), accel.Value(float32(1)), accel.Buffer[float32]{}.ReadOnly(), y.Arg(), accel.Value(int32(0))))
	assert.Equal(s, []float32{10, 24, 36, 58, 74}, download(s, y))
}

func testKernelArguments(s *suite) {
	type record struct {
		Tag     int8
		Weights [3]float64
		Last    int16
	}
	out := alloc[int64](s, s.h, 8)
	s.ok(s.kernel("echo").Launch(s.h, accel.Threads(1), accel.Value(int8(1)), accel.Value(int64(-1<<40)), accel.Value(int16(-3)),
		out.Arg(), accel.Value(float32(4)), accel.Value(record{5, [3]float64{0, 0, 6}, -7}), accel.Value(uint8(200))))
	assert.Equal(s, []int64{1, -1 << 40, -3, 4, 5, 6, -7, 200}, download(s, out))
	s.ok(s.kernel("nothing").Launch(s.h, accel.Threads(1)))
	s.ok(s.h.Sync(s.Context()))
}

func testExactThreads(s *suite) {
	const guard = 1024
	k := s.kernel("count")
	for _, size := range [][3]int{{1, 1, 1}, {257, 1, 1}, {1000, 1, 1}, {33, 17, 1}, {3, 5, 130}, {0, 4, 4}} {
		n := size[0] * size[1] * size[2]
		cells := alloc[int32](s, s.h, n+guard)
		err := k.Launch(s.h, accel.Threads(size[:]...), cells.Arg(), accel.Value(int32(size[0])), accel.Value(int32(size[1])))
		if limits := s.device.Limits; limits.Groups[1]*limits.GroupShape[1] == 1 && n > size[0] {
			s.refused(err, accel.ErrInvalidArgument, "grid") // the device's grids have one side
			continue
		}
		s.ok(err)
		holds(s, cells.Slice(0, n), 1)
		holds(s, cells.Slice(n, n+guard), 0)
	}
}

func testSharedMemory(s *suite) {
	k := s.kernel("reverse")
	if s.device.Limits.SharedMemory == 0 {
		s.refused(k.Launch(s.h, accel.Threads(1).Shared(4), alloc[int32](s, s.h, 1).Arg(), accel.Value(int32(1))), accel.ErrInvalidArgument, "grid")
		s.supported(accel.ErrUnsupported)
	}
	for _, n := range []int{100, min(s.device.Limits.SharedMemory-1024, 200<<10) / 4} {
		values := make([]int32, n)
		for i := range values {
			values[i] = int32(i)
		}
		b := upload(s, values...)
		s.ok(k.Launch(s.h, accel.Groups(1).Of(64).Shared(4*n), b.Arg(), accel.Value(int32(n))))
		slices.Reverse(values)
		require.Equal(s, values, download(s, b))
	}
}

func testKernelMisuse(s *suite) {
	k, y, freed := s.kernel("axpy"), upload[float32](s, 1, 2), upload[float32](s, 1, 2)
	s.ok(freed.Free())
	a, n := accel.Value(float32(1)), accel.Value(int32(2))
	limits := s.device.Limits
	for _, grid := range []accel.Grid{
		{}, accel.Threads(), accel.Threads(1, 1, 1, 1), accel.Threads(-1), accel.Groups(1), accel.Groups(1).Of(), accel.Groups(1).Of(0),
		accel.Threads(10).Of(4), accel.Groups(1).Of(limits.GroupShape[0] + 1), accel.Groups(1).Of(limits.GroupShape[0], 2, 2),
		accel.Threads(1).Shared(-1), accel.Threads(1).Shared(limits.SharedMemory + 1), accel.Groups(1, hugeSize).Of(1),
	} {
		s.refused(k.Launch(s.h, grid, a, y.Arg(), y.Arg(), n), accel.ErrInvalidArgument, "grid")
	}
	two := accel.Threads(2)
	s.refused(k.Launch(s.h, two, a, freed.ReadOnly(), y.Arg(), n), accel.ErrClosed, "args[1]")
	s.refused(k.Launch(s.h, two, a, y.Slice(0, 3).ReadOnly(), y.Arg(), n), accel.ErrInvalidArgument, "args[1]")
	s.refused(k.Launch(s.h, two, a, y.Arg(), accel.Arg{}, n), accel.ErrInvalidArgument, "args[2]")
	s.refused(k.Launch(s.h, two, accel.Value("text"), y.Arg(), y.Arg(), n), accel.ErrInvalidArgument, "args[0]")
	s.refused(k.Launch(s.h, two, a, y.Arg(), y.Arg()), accel.ErrInvalidArgument, "args")
	s.refused(k.Launch(s.h, two, accel.Value(1.0), y.Arg(), y.Arg(), n), accel.ErrInvalidArgument, "")
	s.refused(k.Launch(s.h, two, a, y.Arg(), y.Arg(), y.Arg()), accel.ErrInvalidArgument, "args[3]")
	s.refused(second(s.program().Kernel("absent")), accel.ErrInvalidArgument, "name")
	assert.Equal(s, []float32{1, 2}, download(s, y))
}

const setsAnswer = "KERNEL set(GLOBAL int *out) { *out = ANSWER; }\n"

// answer compiles a text that ends in setsAnswer, and returns what that sets.
func (s *suite) answer(text string, options ...string) int32 {
	s.Helper()
	p, err := s.compile(text, options...)
	s.supported(err)
	out := alloc[int32](s, s.h, 1)
	s.ok(s.kernelOf(p, "set").Launch(s.h, accel.Threads(1), out.Arg()))
	return download(s, out)[0]
}

func testCompileErrors(s *suite) {
	assert.EqualValues(s, 41, s.answer(setsAnswer, "-DANSWER=41"))
	assert.EqualValues(s, 42, s.answer(setsAnswer, "-DANSWER=42"))
	var failure *accel.Error
	require.ErrorAs(s, second(s.compile(setsAnswer)), &failure)
	assert.Equal(s, accel.ErrCompile, failure.Status)
	assert.Contains(s, failure.Log, "ANSWER")
	assert.Contains(s, failure.Error(), strings.TrimSpace(failure.Log))
	s.refused(second(s.compile("K\x00E\x00R\x00")), accel.ErrInvalidArgument, "source")
}

func (s *suite) checkAxpy(p *accel.Program) {
	s.Helper()
	y := upload[float32](s, 1, 2)
	s.ok(axpy(s.kernelOf(p, "axpy"), s.h, 2, y, y))
	assert.Equal(s, []float32{3, 6}, download(s, y))
}

func testWindowsSource(s *suite) {
	text := "\uFEFF" + strings.ReplaceAll(preludes[s.device.Language]+"// naïve\n"+s.kernels(), "\n", "\r\n")
	p, err := accel.Compile(s.h, accel.Source{Name: "my kérnels.c", Text: text})
	s.supported(err)
	s.checkAxpy(p)
}

func testAwkwardHeader(s *suite) {
	folder := filepath.Join(s.TempDir(), "mes en-têtes")
	s.ok(os.Mkdir(folder, 0o700))
	const header, source = "#define ANSWER \\\r\n43\r\n", "#include \"answer.h\"\n" + setsAnswer
	s.ok(os.WriteFile(filepath.Join(folder, "answer.h"), []byte(header), 0o600))
	assert.EqualValues(s, 43, s.answer(source, "-I"+folder))

	s.ok(os.WriteFile(filepath.Join(folder, "answer.h"), []byte("\uFEFF"+header), 0o600))
	if _, err := s.compile(source, "-I"+folder); err != nil { // as NVRTC does
		assert.ErrorContains(s, err, "byte-order mark")
	} else {
		assert.EqualValues(s, 43, s.answer(source, "-I"+folder))
	}
}

func testDamagedCache(s *suite) {
	cache := filepath.Join(s.TempDir(), "not yet", "créé")
	s.Setenv("ACCEL_CACHE", cache)
	compiles := func() { assert.EqualValues(s, 42, s.answer(setsAnswer, "-DANSWER=42")) }
	entry := func() (path string, size int64) {
		entries, err := os.ReadDir(filepath.Join(cache, "kernels"))
		s.ok(err)
		require.Len(s, entries, 1)
		info, err := entries[0].Info()
		s.ok(err)
		return filepath.Join(cache, "kernels", info.Name()), info.Size()
	}
	compiles()
	path, whole := entry()
	s.ok(os.Truncate(path, whole/2))
	compiles()
	_, replaced := entry()
	assert.Greater(s, replaced, whole/2)

	s.Setenv("ACCEL_CACHE", path) // not even root can make a folder in a file
	compiles()
}

func testImages(s *suite) {
	image := s.program().Image()
	for _, damaged := range [][]byte{image[:len(image)/2], image[:20], []byte("not code at all")} {
		s.refused(second(accel.Load(s.h, damaged)), accel.ErrCompile, "")
	}
	s.refused(second(accel.Load(s.h, nil)), accel.ErrInvalidArgument, "image")
	p, err := accel.Load(s.h, image)
	s.ok(err)
	clear(image)
	s.checkAxpy(p)
}

func testProgramClose(s *suite) {
	p := s.program()
	k, y := s.kernelOf(p, "axpy"), upload[float32](s, 1, 2)
	s.delay(s.h)
	s.ok(axpy(k, s.h, 1, y, y))
	s.ok(p.Close())
	s.ok(p.Close())
	s.refused(axpy(k, s.h, 1, y, y), accel.ErrClosed, "kernel")
	s.refused(second(p.Kernel("axpy")), accel.ErrClosed, "program")
	assert.Equal(s, []float32{2, 4}, download(s, y))
}
