//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import (
	"errors"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/accel/accel"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/sample"
	"github.com/accel/accel/internal/splitgemm"
	"github.com/accel/accel/internal/splitgemm/trial"
)

// The double's TF32 adds 2⁻¹¹ of the product.
func TestOnlyProductsThatAllowItUseTF32(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		const rounded = 3 * (1 + 0x1p-11)
		h := r.Closing(accel.Open("cuda", accel.AllowTF32()))
		fork := r.Closing(h.Fork())
		a, b, c := r.Upload(h, 1, 1), r.Upload(h, 3, 3), r.Upload(h, 0, 0)
		product := func(h *accel.Handle) error {
			return blas.Gemm(h, 1, blas.Mat(1, 1, a), blas.Mat(1, 1, b), 0, blas.Mat(1, 1, c))
		}
		for _, allowing := range []*accel.Handle{h, fork} {
			for _, other := range []*accel.Handle{r.Open("cuda"), r.Closing(accel.Open("cuda", accel.AllowTF32(), accel.PlainFloat32()))} {
				r.OK(product(allowing))
				r.Holds(c, rounded, 0)
				r.OK(product(other))
				r.Holds(c, 3, 0)
			}
		}
		graph, err := h.Record(product)
		r.OK(err)
		r.OK(graph.Replay(h))
		r.Holds(c, rounded, 0)

		packed, err := blas.Pack(h, blas.Mat(1, 1, b))
		r.OK(err)
		r.OK(blas.GemmPacked(h, 2, blas.Mat(1, 1, a), packed, 0, blas.Mat(1, 1, c)))
		r.Holds(c, 2*rounded, 0)
		r.OK(blas.GemmBatched(h, 1, blas.Batched(2, 1, 1, a), blas.Batched(2, 1, 1, b), 0, blas.Batched(2, 1, 1, c)))
		r.Holds(c, rounded, rounded)
	})
}

const tile = 128

// splitting is a product of three tiles, and otherwise of the least size that can be split.
type splitting struct {
	*rig
	*trial.Problem
	h       *accel.Handle
	a, b, c accel.Buffer[float32]
}

func (r *rig) splitting() *splitting {
	p, h := trial.Named("signed")[0].Make(16, 3*tile, 512), r.Open("cuda")
	return &splitting{r, p, h, r.Upload(h, p.A...), r.Upload(h, p.B...), r.Upload(h, make([]float32, p.M*p.N)...)}
}

func (s *splitting) enable() {
	config := splitgemm.Usual
	config.LeastSide, config.LeastDepth, config.Slice = s.M, s.K, s.K/8
	splitgemm.Use((*engine.Handle)(s.h), &config)
}

func (s *splitting) submit(h *accel.Handle) error {
	return blas.Gemm(h, 1, blas.Mat(s.M, s.K, s.a), blas.Mat(s.K, s.N, s.b), 0, blas.Mat(s.M, s.N, s.c))
}

// run returns the result, and how many products cuBLAS was given.
func (s *splitting) run(submit func(*accel.Handle) error) (result []float32, products int) {
	const anyProduct = "submit_product" // behind cublasGemmEx and cublasLtMatmul
	before := s.Calls(anyProduct)
	s.OK(errors.Join(accel.Memset(s.h, s.c, 0xff), submit(s.h)))
	result, err := s.c.Download()
	s.OK(err)
	return result, s.Calls(anyProduct) - before
}

func TestASplitProduct(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		s := r.splitting()
		s.enable()
		split, products := s.run(s.submit)
		assert.Equal(r, 1, products, "cuBLAS has only the sizes")
		c := s.Reference().Compare(split, s.Sequential())
		assert.Zero(r, c.Wrong)
		assert.Less(r, c.Ratio(), 1.0)

		graph, err := s.h.Record(s.submit)
		r.OK(err)
		replayed, _ := s.run(graph.Replay)
		assert.Equal(r, split, replayed)

		// The first two tiles share a group of the product of the rests.
		s.B[0], s.B[2*tile] = float32(math.Inf(1)), math.MaxFloat32
		r.OK(s.b.CopyFrom(s.B))
		replayed, _ = s.run(graph.Replay)
		assert.Zero(r, s.Reference().Compare(replayed, s.Sequential()).Wrong)
		assert.Equal(r, s.Rounded()[:tile], replayed[:tile], "the whole of a tile is computed in float64")
		assert.Equal(r, split[tile:2*tile], replayed[tile:2*tile], "its neighbour is split")
	})
}

func TestHopperSplitsByDefault(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		assert.NotNil(r, splitgemm.For((*engine.Handle)(r.Open("cuda")), &driver.Gemm{In: driver.Float32, M: 4096, N: 4096, K: 4096}))
	})
}

func TestWithNoCompilerAProductIsNotSplit(t *testing.T) {
	on(t, cuda13, func(r *rig) {
		s := r.splitting()
		plain, _ := s.run(s.submit)
		s.enable()
		for range 2 {
			result, products := s.run(s.submit)
			assert.Equal(r, plain, result)
			assert.Equal(r, 1, products)
		}
		assert.Contains(r, r.Logged.String(), "will not be split")
	}, noNVRTC, noOpenCL)
}

func TestTheRealNVRTCCompilesTheSplitting(t *testing.T) {
	compilesWithEachNVRTC(t, sample.Of(splitgemm.Sources(driver.CUDAC)))
}
