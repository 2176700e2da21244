package cuda

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bench/internal/duel"
	"github.com/accel/accel/bench/internal/target"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
)

type element[T blas.Real] struct {
	name    string
	types   gemmTypes
	epsilon float64
	from    func(float32) T
	value   func(T) float32
}

// BenchmarkGemm times square products beside cuBLAS, called from C with its default settings.
// [BenchmarkSplitGemm] has the products of float32 that are not plain.
func BenchmarkGemm(b *testing.B) {
	gemmOfEachType(b, newRig(b, accel.PlainFloat32()), map[string]*target.Row{"float64": target.Gemm, "float16": target.Gemm, "bfloat16": target.Gemm})
}

// gemmOfEachType reports to the rows, which are keyed by element type.
func gemmOfEachType(b *testing.B, r *rig, rows map[string]*target.Row) {
	element[float64]{"float64", float64Gemm, 0x1p-22, func(f float32) float64 { return float64(f) }, func(f float64) float32 { return float32(f) }}.run(b, r, rows)
	element[float32]{"float32", float32Gemm, 0x1p-15, func(f float32) float32 { return f }, func(f float32) float32 { return f }}.run(b, r, rows)
	element[float16.Float16]{"float16", float16Gemm, 0x1p-8, float16.Fromfloat32, float16.Float16.Float32}.run(b, r, rows)
	element[bfloat16.BFloat16]{"bfloat16", bfloat16Gemm, 0x1p-5, bfloat16.Fromfloat32, bfloat16.BFloat16.Float32}.run(b, r, rows)
}

func (e element[T]) run(b *testing.B, r *rig, rows map[string]*target.Row) {
	for _, n := range []int{1024, 2048, 3000, 4096, 8192} {
		b.Run(fmt.Sprintf("%s/%d", e.name, n), func(b *testing.B) {
			inner := *r
			inner.TB = b
			speed := e.square(b, &inner, n)
			if row := rows[e.name]; row != nil {
				row.Report(b, speed)
			} else {
				b.ReportMetric(speed, "×cuBLAS")
			}
		})
	}
}

// square returns our speed over that of cuBLAS.
func (e element[T]) square(b *testing.B, r *rig, n int) float64 {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	var (
		host    [2][]T
		buffers [4]accel.Buffer[T] // a, b, our product and theirs
		err     error
	)
	for i := range buffers {
		buffers[i], err = accel.Alloc[T](r.h, n*n)
		r.ok(err)
		defer buffers[i].Free()
	}
	for i := range host {
		host[i] = make([]T, n*n)
		for j := range host[i] {
			host[i][j] = e.from(2*random.Float32() - 1)
		}
		r.ok(buffers[i].CopyFrom(host[i]))
	}

	// Batches of some milliseconds, at the fastest type's rate.
	flops := 2 * math.Pow(float64(n), 3)
	count := max(int(2e12/flops), 4)
	left, right, theirs := address(r, buffers[0]), address(r, buffers[1]), address(r, buffers[3])
	rounds := duel.Run(b,
		duel.Contender{Name: "cuBLAS", Run: func() { r.ok(r.c.gemm(count, e.types, n, left, right, theirs)) }},
		duel.Contender{Name: "accel", Run: func() {
			for range count {
				r.ok(blas.Gemm(r.h, 1, blas.Mat(n, n, buffers[0]), blas.Mat(n, n, buffers[1]), 0, blas.Mat(n, n, buffers[2])))
			}
			r.sync()
		}})
	for name, s := range rounds.Medians() {
		b.ReportMetric(flops*float64(count)/s/1e12, "TFLOP/s-"+name)
	}

	for _, product := range buffers[2:] {
		for range 50 {
			i, j := random.IntN(n), random.IntN(n)
			var want float64
			for k := range n {
				want += float64(e.value(host[0][i*n+k])) * float64(e.value(host[1][k*n+j]))
			}
			got, err := product.Slice(i*n+j, i*n+j+1).Download()
			r.ok(err)
			require.InDelta(b, want, e.value(got[0]), e.epsilon*math.Sqrt(float64(n)))
		}
	}
	return rounds.Ratio("cuBLAS", "accel")
}
