package cuda

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/duel"
	"github.com/accel/accel/bench/internal/target"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/splitgemm"
	"github.com/accel/accel/internal/splitgemm/trial"
)

// splitShape is a product, and the data that it is tried on. The first set is the one that is timed.
type splitShape struct {
	m, n, k      int
	turnA, turnB bool // it is stored transposed
	sets         []trial.Set
}

// targetSide is the least at which splitting should be twice as fast. Below it, faster will do.
const targetSide = 4096

// On Hopper, cuBLAS adds k in parts for those of side 2304, which makes it more accurate.
var splitShapes = []splitShape{
	{2304, 2304, 4096, false, false, trial.Named("signed", "positive", "rectified", "nearlyConstant", "exponential", "cancellingHalves", "sparse", "wideRange", "notFinite")},
	{4096, 4096, 4096, false, false, trial.Sets()},
	{4099, 5003, 4111, true, true, trial.Named("signed", "positive", "rectified", "sparse", "notFinite")},
	{2304, 2304, 16384, false, true, trial.Named("signed", "nearlyConstant", "constant", "sparse")},
	{8192, 8192, 8192, false, false, trial.Named("signed", "positive", "rectified", "sparse")},
}

// float32Way is one way to multiply.
type float32Way struct {
	name     string
	h        *accel.Handle
	config   *splitgemm.Config
	targeted bool // the rows of the targets judge it
	faults   []string
}

// BenchmarkSplitGemm compares each way to multiply float32 with cuBLAS's SGEMM, in speed and in
// accuracy. On a GPU that does not split by default it tries splitting too, and prints the entry
// for splitgemm's table if that has earned one.
func BenchmarkSplitGemm(b *testing.B) {
	r := newRig(b)
	open := func(option accel.Option) *accel.Handle {
		h, err := r.h.Device().Open(option)
		r.ok(err)
		b.Cleanup(func() { assert.NoError(b, h.Close()) })
		return h
	}
	handle := (*engine.Handle)(r.h)
	tabled := splitgemm.For(handle, &driver.Gemm{In: driver.Float32, M: targetSide, N: targetSide, K: targetSide})
	defer splitgemm.Use(handle, tabled)
	split := &float32Way{name: "default", h: r.h, config: tabled, targeted: true}
	plain, ways := &float32Way{h: open(accel.PlainFloat32())}, []*float32Way{split, {name: "TF32", h: open(accel.AllowTF32())}}
	if tabled == nil {
		split = &float32Way{name: "split", h: r.h, config: &splitgemm.Usual}
		ways = append(ways, split)
	}

	finished := 0
	for _, shape := range splitShapes {
		b.Run(fmt.Sprintf("%dx%dx%d", shape.m, shape.n, shape.k), func(b *testing.B) {
			inner := *r
			inner.TB = b
			(&splitTrial{rig: &inner, splitShape: shape, plain: plain, ways: ways}).run(b)
			finished++
		})
	}
	switch {
	case len(split.faults) > 0:
		fmt.Println("splitting is not proven:", strings.Join(split.faults, "; "))
	case finished == len(splitShapes) && !b.Failed():
		fmt.Printf("splitting is proven: %q: %s,\n", r.h.Device().Arch, strings.TrimPrefix(fmt.Sprintf("%#v", *split.config), "splitgemm.Config"))
	}
}

// splitTrial is the trial of one shape.
type splitTrial struct {
	*rig
	splitShape
	plain   *float32Way
	ways    []*float32Way
	a, b, c accel.Buffer[float32]
}

func (t *splitTrial) run(b *testing.B) {
	for buffer, size := range map[*accel.Buffer[float32]]int{&t.a: t.m * t.k, &t.b: t.k * t.n, &t.c: t.m * t.n} {
		var err error
		*buffer, err = accel.Alloc[float32](t.h, size)
		t.ok(err)
		defer buffer.Free()
	}
	var rounds duel.Times
	worst := map[string]float64{}
	fmt.Printf("%d×%d×%d: speed and error over SGEMM's\n", t.m, t.n, t.k)
	for sets := range slices.Chunk(t.sets, setsAtOnce) {
		for i, reference := range t.references(sets) {
			t.load(reference.Problem)
			if rounds == nil {
				rounds = t.race(b)
			}
			t.compare(sets[i], reference, worst)
		}
	}

	for name, seconds := range rounds.Medians() {
		b.ReportMetric(2*float64(t.m)*float64(t.n)*float64(t.k)*productsInABatch/seconds/1e12, "TFLOP/s-"+name)
	}
	for _, way := range t.ways {
		speed := rounds.Ratio("cuBLAS", way.name)
		if way.targeted && min(t.m, t.n) >= targetSide {
			target.SplitGemm.Report(b, speed, way.name)
		} else {
			b.ReportMetric(speed, "×cuBLAS-"+way.name)
		}
		if way.targeted {
			target.SplitGemmError.Report(b, worst[way.name], way.name)
		}
	}
}

// Making the data takes longer than all that the GPU does with them.
const setsAtOnce = 9

func (t *splitTrial) references(sets []trial.Set) []*trial.Reference {
	references := make([]*trial.Reference, len(sets))
	var making sync.WaitGroup
	for i, set := range sets {
		making.Go(func() { references[i] = set.Make(t.m, t.n, t.k).Reference() })
	}
	making.Wait()
	return references
}

func (t *splitTrial) load(p *trial.Problem) {
	a, b := p.A, p.B
	if t.turnA {
		a = trial.Transposed(a, t.k)
	}
	if t.turnB {
		b = trial.Transposed(b, t.n)
	}
	t.ok(t.a.CopyFrom(a))
	t.ok(t.b.CopyFrom(b))
}

func (t *splitTrial) submit(way *float32Way, h *accel.Handle) error {
	splitgemm.Use((*engine.Handle)(way.h), way.config)
	a, b := blas.Mat(t.m, t.k, t.a), blas.Mat(t.k, t.n, t.b)
	if t.turnA {
		a = blas.Mat(t.k, t.m, t.a).T()
	}
	if t.turnB {
		b = blas.Mat(t.n, t.k, t.b).T()
	}
	return blas.Gemm(h, 1, a, b, 0, blas.Mat(t.m, t.n, t.c))
}

const productsInABatch = 4

func (t *splitTrial) batch(way *float32Way) {
	for range productsInABatch {
		t.ok(t.submit(way, way.h))
	}
	t.ok(way.h.Sync(t.Context()))
}

// race has the C peer call cuBLAS, for the shapes that it takes.
func (t *splitTrial) race(b *testing.B) duel.Times {
	contenders := []duel.Contender{{Name: "cuBLAS", Run: func() { t.batch(t.plain) }}}
	if t.m == t.n && t.n == t.k && !t.turnA && !t.turnB {
		left, right, result := address(t.rig, t.a), address(t.rig, t.b), address(t.rig, t.c)
		contenders[0].Run = func() { t.ok(t.rig.c.gemm(productsInABatch, float32Gemm, t.n, left, right, result)) }
	}
	for _, way := range t.ways {
		contenders = append(contenders, duel.Contender{Name: way.name, Run: func() { t.batch(way) }})
	}
	return duel.Run(b, contenders...)
}

// measure returns the better time of two batches, and leaves their product in result.
func (t *splitTrial) measure(way *float32Way, result []float32) (seconds float64) {
	t.poison()
	seconds = math.Inf(1)
	for range 2 {
		start := time.Now()
		t.batch(way)
		seconds = min(seconds, time.Since(start).Seconds())
	}
	t.ok(t.c.CopyTo(result))
	return seconds
}

func (t *splitTrial) poison() {
	t.ok(accel.Memset(t.h, t.c, 0xff))
	t.sync()
}

// repeats reports whether a graph gives the bits that a call has.
func (t *splitTrial) repeats(way *float32Way, result []float32) bool {
	graph, err := way.h.Record(func(rec *accel.Handle) error { return t.submit(way, rec) })
	t.ok(err)
	defer graph.Close()
	t.poison()
	t.ok(graph.Replay(way.h))
	again, err := t.c.Download()
	t.ok(err)
	return slices.EqualFunc(result, again, func(x, y float32) bool { return math.Float32bits(x) == math.Float32bits(y) })
}

// compare prints a line for the data that are loaded, and notes each way's faults and worst error.
func (t *splitTrial) compare(set trial.Set, reference *trial.Reference, worst map[string]float64) {
	plain, result := make([]float32, t.m*t.n), make([]float32, t.m*t.n)
	plainTime, line := t.measure(t.plain, plain), fmt.Sprintf("  %-19s", set.Name)
	first := set.Name == t.sets[0].Name
	for _, way := range t.ways {
		if way.config == nil && !first { // it is cuBLAS, whatever the data
			continue
		}
		speed := plainTime / t.measure(way, result)
		c := reference.Compare(result, plain)
		worst[way.name] = max(worst[way.name], c.Ratio())
		line += fmt.Sprintf(" | %s %.2f× %.3g", way.name, speed, c.Ratio())
		fault := func(found bool, what string) {
			if found && way.config != nil {
				way.faults = append(way.faults, fmt.Sprintf("%s on %s %d×%d×%d", what, set.Name, t.m, t.n, t.k))
			}
		}
		fault(c.Wrong > 0, "wrong")
		fault(c.Ratio() > 1, "less accurate")
		fault(set.Served && speed <= 1, "no faster")
		fault(first && !t.repeats(way, result), "other bits from a graph")
		if way.targeted {
			assert.Zero(t, c.Wrong, "%s on %s", way.name, set.Name)
		}
	}
	fmt.Println(line)
}
