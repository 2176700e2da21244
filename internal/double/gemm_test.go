//go:build linux && (amd64 || arm64)

package double_test

import (
	"math"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"
)

func testGemm(r *rig) {
	const (
		r32F, r16F, r8I, r32I  = 0, 2, 3, 10
		compute32F, compute32I = 68, 72
	)
	handle := r.create("cublasCreate_v2")
	r.ok("cublasSetStream_v2", handle, r.stream)
	gemm := func(transA, m, n, k, alpha, a, lda, b, ldb, c, in, out, compute uintptr) int {
		zero := pin(r, []int32{0})
		return r.call("cublasGemmEx_64", handle, transA, 0, m, n, k, alpha, a, in, lda, b, in, ldb, zero, c, out, m, compute, math.MaxUint32)
	}
	one, nan := pin(r, []float32{1}), float32(math.NaN())

	a, b, c := upload[float32](r, 1, 2, 3, 4), upload[float32](r, 5, 7, 6, 8), upload(r, nan, nan, nan, nan)
	assert.Zero(r, gemm(1, 2, 2, 2, one, a, 2, b, 2, c, r32F, r32F, compute32F))
	assert.Equal(r, []float32{19, 43, 22, 50}, download[float32](r, c, 4))
	assert.Equal(r, 7, gemm(1, 2, 2, 2, one, a, 1, b, 2, c, r32F, r32F, compute32F))

	bytes := upload[int8](r, -1, 2, 3, 4)
	assert.Equal(r, 15, gemm(1, 1, 1, 3, pin(r, []int32{2}), bytes, 3, bytes, 3, c, r8I, r32I, compute32I))
	assert.Zero(r, gemm(1, 1, 1, 3, pin(r, []int32{2}), bytes, 4, bytes, 4, c, r8I, r32I, compute32I))
	assert.Equal(r, []int32{28}, download[int32](r, c, 1))

	// Every positive float16 times 1.5 covers ties, subnormals and overflow.
	var halves, want []float16.Float16
	for h := range float16.Inf(1) + 1 {
		halves, want = append(halves, h), append(want, float16.Fromfloat32(1.5*h.Float32()))
	}
	m := uintptr(len(halves))
	c = upload(r, halves...)
	assert.Zero(r, gemm(0, m, 1, 1, one, upload(r, halves...), m, upload(r, float16.Fromfloat32(1.5)), 1, c, r16F, r16F, compute32F))
	assert.Equal(r, want, download[float16.Float16](r, c, len(want)))
}
