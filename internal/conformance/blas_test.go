package conformance

import (
	"fmt"
	"slices"

	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/blas"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/element"
)

func blasCases() []testCase {
	return slices.Concat(
		numberCases[float32, float32](), numberCases[float64, float64](), numberCases[complex64, float32](), numberCases[complex128, float64](),
		floatCases[float16.Float16, float32, float32](), floatCases[bfloat16.BFloat16, float32, float32](),
		typedBLAS[complex64]([]testCase{{"GemmComplex", testGemmComplex[complex64]}}),
		typedBLAS[complex128]([]testCase{{"GemmComplex", testGemmComplex[complex128]}}),
		typedBLAS[float16.Float16]([]testCase{{"GemmBatchedWidening", testGemmBatched[float16.Float16, float32]}}),
		typedBLAS[bfloat16.BFloat16]([]testCase{{"GemmBatchedWidening", testGemmBatched[bfloat16.BFloat16, float32]}}),
		typedBLAS[int8]([]testCase{{"GemmBatchedWidening", testGemmBatched[int8, int32]}}),
		typedBLAS[float32]([]testCase{{"OnOneMatrix", testBLASOnOneMatrix}, {"LongVectors", testLongVectors}, {"DotIgnoresAddresses", testReductionsIgnoreAddresses}}),
		typedBLAS[complex64]([]testCase{{"LargeBlocks", testLargeBlocks}, {"Narrow", testNarrowComplex}}),
		typedBLAS[float32]([]testCase{{"Narrow", testNarrowProducts[float32]}, {"TrmmInPanels", testTrmmInPanels}}),
		typedBLAS[float64]([]testCase{{"Narrow", testNarrowProducts[float64]}}),
		typedBLAS[float16.Float16]([]testCase{{"Narrow", testNarrowProducts[float16.Float16]}, {"Misaligned", testMisalignedProducts[float16.Float16, float16.Float16]}}),
		typedBLAS[bfloat16.BFloat16]([]testCase{{"Misaligned", testMisalignedProducts[bfloat16.BFloat16, float32]}}),
		typedBLAS[int8]([]testCase{{"BatchPastInt32", testBatchPastInt32}}),
		typedBLAS[float16.Float16]([]testCase{{"PastInt32", testVectorsPastInt32}}),
		[]testCase{{"BLASArguments", testBLASArguments}, {"BLASGemvDoesNotReadY", compiled(testGemvDoesNotReadY)}})
}

// floatCases are for elements of type T, whose sums are Sums and whose sizes are Reals.
func floatCases[T blas.Float, Sum blas.Number, Real float32 | float64]() []testCase {
	return typedBLAS[T]([]testCase{
		{"Axpy", testAxpy[T]}, {"Scal", testScal[T]}, {"Copy", testCopyVector[T]}, {"Swap", testSwap[T]}, {"Rot", testRot[T]},
		{"Dot", testDot[T, Sum]}, {"Nrm2", testNrm2[T, Real]}, {"Asum", testAsum[T, Real]}, {"Iamax", testIamax[T]},
		{"Gemv", testGemv[T]}, {"Ger", testGer[T]}, {"GemmBatched", testGemmBatched[T, T]}, {"CopyMatrix", testCopyMatrix[T]},
	})
}

func numberCases[T blas.Number, Real float32 | float64]() []testCase {
	return append(floatCases[T, T, Real](), typedBLAS[T]([]testCase{
		{"Symv", testSymv[T]}, {"Trmv", testTriangularVector(false, blas.Trmv[T])}, {"Trsv", testTriangularVector(true, blas.Trsv[T])},
		{"Symm", testSymm[T]}, {"Syrk", testRankUpdate[T](false)}, {"Syr2k", testRankUpdate[T](true)},
		{"Trmm", testTriangularMatrix(false, blas.Trmm[T, complex128])}, {"Trsm", testTriangularMatrix(true, blas.Trsm[T, complex128])},
	})...)
}

// onDoubles leaves rocBLAS's batches to package rocm's tests, since its double runs three times.
var onDoubles = map[string][]string{"cuda": {"GemmComplex", "GemmBatched", "Trsm", "Trmm", "Symv", "Trmv"}, "rocm": {"GemmComplex"}}

// typedBLAS names the cases. Where compiling is dear, and at the CPU's debug levels, they run for
// one type, which takes every branch. On a double only those do that call the vendor's library, or a
// kernel that processors leave out.
func typedBLAS[T anyElement](cases []testCase) []testCase {
	for i, c := range cases {
		cases[i] = testCase{fmt.Sprintf("BLAS%s-%v", c.name, element.TypeOf[T]()), compiled(func(s *suite) {
			sampled := element.TypeOf[T]() == driver.Complex64 && (!s.isDouble() || slices.Contains(onDoubles[s.device.Backend], c.name))
			if !sampled && (!s.everyInstance() || s.level > 0 && !s.thoroughOps()) {
				s.Skip("one type stands for all here; ACCEL_TEST_THOROUGH=1 runs them")
			}
			c.run(s)
		})}
	}
	return cases
}
