package blaskernel

// The types that the kernels are generated for.
var (
	_, _, _, _ = update[float32, float32], exchange[float32, float32], dot[float32, float32], blend[float32, float32]
	_, _, _, _ = sizes[float32, float32], squares[float32, float32], largest[float32, float32], blendDirectly[float32, float32]

	_, _, _, _ = update[float64, float64], exchange[float64, float64], dot[float64, float64], blend[float64, float64]
	_, _, _, _ = sizes[float64, float64], squares[float64, float64], largest[float64, float64], blendDirectly[float64, float64]

	_, _, _, _ = update[complex64, complex64], exchange[complex64, complex64], dot[complex64, complex64], blend[complex64, complex64]
	_, _, _, _ = sizes[complex64, float32], squares[complex64, float32], largest[complex64, float32], blendDirectly[complex64, complex64]

	_, _, _, _ = update[complex128, complex128], exchange[complex128, complex128], dot[complex128, complex128], blend[complex128, complex128]
	_, _, _, _ = sizes[complex128, float64], squares[complex128, float64], largest[complex128, float64], blendDirectly[complex128, complex128]

	_, _, _, _ = update[f16, float32], exchange[f16, float32], dot[f16, float32], blend[f16, float32]
	_, _, _, _ = sizes[f16, float32], squares[f16, float32], largest[f16, float32], blendDirectly[f16, float32]

	_, _, _, _ = update[bf16, float32], exchange[bf16, float32], dot[bf16, float32], blend[bf16, float32]
	_, _, _, _ = sizes[bf16, float32], squares[bf16, float32], largest[bf16, float32], blendDirectly[bf16, float32]

	_, _, _, _ = updatePacks[float32, float32], updatePacks[float64, float64], updatePacks[f16, float32], updatePacks[bf16, float32]
	_, _, _, _ = dotPacks[float32, float32], dotPacks[float64, float64], dotPacks[f16, float32], dotPacks[bf16, float32]
	_, _, _, _ = addParts[float32, float32], addParts[float64, float64], addParts[complex64, complex64], addParts[complex128, complex128]

	_, _, _    = productsOfDots[float32, float32, float32], productsOfDots[float64, float64, float64], productsOfDots[int8, int32, int32]
	_, _       = productsOfDots[complex64, complex64, complex64], productsOfDots[complex128, complex128, complex128]
	_, _, _, _ = productsOfDots[f16, f16, float32], productsOfDots[f16, float32, float32], productsOfDots[bf16, bf16, float32], productsOfDots[bf16, float32, float32]

	_, _, _    = productsOfFew[float32, float32, float32], productsOfFew[float64, float64, float64], productsOfFew[int8, int32, int32]
	_, _       = productsOfFew[complex64, complex64, complex64], productsOfFew[complex128, complex128, complex128]
	_, _, _, _ = productsOfFew[f16, f16, float32], productsOfFew[f16, float32, float32], productsOfFew[bf16, bf16, float32], productsOfFew[bf16, float32, float32]

	_, _, _    = productsOfBlocks[float32, float32, float32], productsOfBlocks[float64, float64, float64], productsOfBlocks[int8, int32, int32]
	_, _       = productsOfBlocks[complex64, complex64, complex64], productsOfBlocks[complex128, complex128, complex128]
	_, _, _, _ = productsOfBlocks[f16, f16, float32], productsOfBlocks[f16, float32, float32], productsOfBlocks[bf16, bf16, float32], productsOfBlocks[bf16, float32, float32]

	_ = productsOfStrips[float32, float32, float32]
)
