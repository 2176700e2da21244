package generate_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/accel/accel/internal/generate"
	"github.com/accel/accel/internal/usermodule"
)

const refusalPreamble = `package p

import (
	"fmt"
	"math"
	"sync/atomic"

	"github.com/accel/accel/kernel"
	"github.com/x448/float16"
)

var _, _, _, _, _ = fmt.Sprint, math.Pi, atomic.AddInt32, kernel.At, float16.NaN
`

func inBody(body string) string {
	return "//accel:kernel\nfunc k#(t kernel.Thread, x []int32, h []float16.Float16) {\n" + body + "\n}"
}

// refusals maps a kernel to what its message says. ↓ marks the place that it names, and # its number.
var refusals = [][2]string{
	{inBody("m := ↓map[int]int{}; _ = m"), "no maps; use an array"},
	{inBody(`s := ↓"a"; _ = s`), "no strings; use a []byte"},
	{inBody("_ = ↓make([]int32, 3)"), "make allocates"},
	{inBody("_ = ↓append(x, 1)"), "append allocates"},
	{inBody("_ = ↓[]int32{1}"), "allocates, and kernels cannot; declare an array"},
	{inBody("_ = ↓&struct{ a int }{}"), "allocates"},
	{inBody("var ↓v any = 1; _ = v"), "no interfaces"},
	{inBody("↓go func() {}()"), "no goroutines; launch more threads"},
	{inBody("↓defer func() {}()"), "no defer"},
	{inBody("var ↓c chan int; c <- 1"), "no channels"},
	{inBody("l: x[0]++; ↓goto l"), "no goto"},
	{inBody("x[0] = fib#(5)") + "\nfunc fib#(n int32) int32 { if n < 2 { return n }; return ↓fib#(n-1) + fib#(n-2) }", "calls itself"},
	{inBody("x[0] = ↓g#") + "\nvar g# int32", "package-level variable"},
	{inBody("↓fmt.Println(x[0])"), "println writes on the CPU"},
	{inBody("↓atomic.AddInt32(&x[0], 1)"), "use kernel.AtomicAdd"},
	{inBody("x[0] = int32(↓math.Pow10(t.X()))"), "Pow10 cannot run in a kernel"},
	{inBody("h[0] = h[1] ↓+ h[2]"), "float16's bits"},
	{inBody("h[0]↓++"), "float16's bits"},
	{inBody("h[0] = ↓1"), "float16.Fromfloat32"},
	{inBody("x[0] = int32(↓float32(h[0]))"), "float16's bits"},
	{inBody("_ = ↓max(h[0], h[1])"), "float16's bits"},
	{inBody("var v int32; p := &v; ↓p = &x[0]; *p = 1"), "both a variable and a buffer"},
	{inBody("var p *int; for range 2 { ↓v := 1; p = &v }; _ = p"), "declare it outside the loop"},
	{inBody("var v int32; ↓kernel.AtomicAdd(&v, 1)"), "needs a buffer or shared memory"},
	{inBody("if t.X() > 0 { ↓kernel.Shared[int32](t) }"), "outermost block"},
	{inBody("↓kernel.Shared[[1 << 20]int32](t)"), "use smaller tiles"},
	{inBody("var ↓big [1 << 20]int32; _ = big"), "use a buffer"},
	{inBody("n := x[0]; kernel.GroupReduce(t, n, func(a, b int32) int32 { return a + ↓n })"), "cannot use the variable n"},
	{inBody("f := func() {}; ↓f = func() {}; f()"), "binds a function once"},
	{inBody("type node struct{ next *node }; var ↓n node; _ = n"), "no recursive types"},
	{inBody("if x ↓== nil { return }"), "compare its len with 0"},
	{inBody("x[0] = ↓undeclared"), "undefined: undeclared"},
	{"const c# = 2 * ↓nothing\n" + inBody("x[0] = c#"), "undefined: nothing"},
	{"import ↓\"" + usermodule.Path + "/absent\"\n" + inBody("x[0] = absent.F()"), "could not import"},
	{inBody(strings.Repeat("{", 99) + "{↓{}}" + strings.Repeat("}", 99)), "nest more than 100"},
	{"//accel:kernel\nfunc ↓k#(x []int32) {}", "first parameter must be a kernel.Thread"},
	{"//accel:kernel\nfunc k#(t kernel.Thread, ↓p *int32) {}", "pass slices as parameters of their own"},
	{"//accel:kernel\nfunc k#(t kernel.Thread, ↓rows [][]int32) {}", "a buffer's element must be"},
	{"//accel:kernel\nfunc k#(t kernel.Thread, ↓v [999]int64) {}", "pass large ones in a buffer"},
	{"↓//accel:kernel\nfunc K#(t kernel.Thread) {}", "add name=Other"},
	{"↓//accel:kernel\nfunc k#[T any](t kernel.Thread, x []T) {}", "var _ = k"},
	{"↓//accel:kernel\nfunc k#[A, B, C kernel.Number](t kernel.Thread) {}", "more than 256 instances"},
	{"↓//accel:kernel reduce=missing\nfunc k#(t kernel.Thread) int { return 1 }", "must name a function"},
	{"//accel:kernel reduce=max\nfunc k#(t kernel.Thread) int { return ↓t.Rank() }", "has no groups"},
	{"//accel:kernel constant=x\nfunc ↓k#(t kernel.Thread, x []int) {}", "constant=x must name a parameter"},
	{"//accel:kernel constant=x\nfunc k#(t kernel.Thread, ↓x [5]int) {}", "at most 32 bytes"},
}

// directiveRefusals are found before any type is checked.
var directiveRefusals = [][2]string{
	{"↓// accel:kernel\nfunc k#(t kernel.Thread) {}", "with no space"},
	{"↓//accel:kernal\nfunc k#(t kernel.Thread) {}", "write //accel:kernel"},
	{"↓//accel:kernel\n\nfunc k#(t kernel.Thread) {}", "directly above a function"},
	{"type s# int\n↓//accel:kernel\nfunc (s#) k(t kernel.Thread) {}", "cannot be a method"},
	{"↓//accel:kernel fast\nfunc k#(t kernel.Thread) {}", `"fast" is not an option`},
	{"↓//accel:kernel group=64x64\nfunc k#(t kernel.Thread) {}", "1 to 1024 threads"},
	{"↓//accel:kernel\nfunc k#(t kernel.Thread) int { return 1 }", "reduce=function"},
	{"↓//accel:kernel reduce=+\nfunc k#(t kernel.Thread) {}", "must return one value"},
	{"//go:build linux\n\npackage p\n↓//accel:kernel\nfunc k#() {}", "no build constraint"},
}

func TestRefusalsNameThePlaceAndTheWayOut(t *testing.T) {
	for _, cases := range [][][2]string{refusals, directiveRefusals} {
		files, places := map[string]string{"fine.go": refusalPreamble + strings.ReplaceAll(inBody(""), "#", "Fine")}, []string{}
		for i, c := range cases {
			source := strings.ReplaceAll(c[0], "#", fmt.Sprint(i))
			if line, rest, _ := strings.Cut(source, "\n"); strings.HasPrefix(line, "import") {
				source = strings.Replace(refusalPreamble, "\n", "\n"+line+"\n", 1) + rest
			} else if !strings.Contains(source, "package p") {
				source = refusalPreamble + source
			}
			name := fmt.Sprintf("case%d.go", i)
			before, after, _ := strings.Cut(source, "↓")
			files[name] = before + after + "\n"
			places = append(places, fmt.Sprintf("%s:%d:%d", name, strings.Count(before, "\n")+1, len(before)-strings.LastIndex(before, "\n")))
		}
		dir := usermodule.New(t, files)
		err := generate.Run(dir, nil, false)
		require.Error(t, err)
		for i, c := range cases {
			said := regexp.MustCompile(fmt.Sprintf(`(?m)^case%d\.go:.*`, i)).FindString(err.Error())
			assert.True(t, strings.HasPrefix(said, places[i]+": ") && strings.Contains(said, c[1]), "%q gave %q, not %s: %s", c[0], said, places[i], c[1])
		}
		assert.NotContains(t, err.Error(), "fine.go")
		assert.NoFileExists(t, filepath.Join(dir, generate.FileName))
	}
}
