package splitgemm

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/x448/float16"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
	"github.com/accel/accel/kernel"
)

// Hopper's matrix units, as found by Xie and others (arXiv:2511.10909) and by Khattak and Mikaitis
// (arXiv:2512.07004), add sixteen exact products and the sum so far in one step. Each of those is
// cut towards zero 25 bits below the largest exponent among them, where a product's is the sum of
// its factors'. The total is cut towards zero to a float32.
const hopperTerms, hopperBits = 16, 25

type factor struct {
	value    float64
	exponent int64
}

const exponentOfZero = -1000

func factorOf(x float16.Float16) factor {
	const leastNormal = -14
	if value := float64(x.Float32()); value != 0 {
		return factor{value, max(exponentOf(value), leastNormal)}
	}
	return factor{0, exponentOfZero}
}

func hopperDot(a, b []factor) float32 {
	var sum float64
	for first := 0; first < len(a); first += hopperTerms {
		end, top := min(first+hopperTerms, len(a)), max(exponentOf(sum), -900)
		for l := first; l < end; l++ {
			top = max(top, a[l].exponent+b[l].exponent)
		}
		perUnit := powerOfTwo(hopperBits - min(top, 900))
		total := math.Trunc(sum * perUnit)
		for l := first; l < end; l++ {
			total += math.Trunc(a[l].value * b[l].value * perUnit)
		}
		const beyondFloat32 = 1<<(fractionBits-23) - 1
		sum = math.Float64frombits(math.Float64bits(total/perUnit) &^ beyondFloat32)
	}
	return float32(sum)
}

// onHopper is a multiplier for the CPU. As in cuBLAS, alpha and beta are applied in ordinary arithmetic.
func onHopper(h *engine.Handle, in driver.ElementType, alpha float64, a, b matrix.Layout, beta float64, c matrix.Layout) error {
	if in != driver.Float16 {
		return driver.Errorf(driver.ErrInvalidArgument, "the product was not split")
	}
	linesOf := func(m matrix.Layout, memory []byte) [][]factor {
		count, k := m.Dims()
		lines, steps, data := make([][]factor, count), m.Stepped(), engine.Elements[float16.Float16](memory)
		for i := range lines {
			lines[i] = make([]factor, k)
			for l := range k {
				lines[i][l] = factorOf(data[steps.At(i, l)])
			}
		}
		return lines
	}
	return h.OnHost(func(memory [][]byte) error {
		columns, sums := linesOf(b.T(), memory[1]), engine.Elements[float32](memory[2])
		for i, row := range linesOf(a, memory[0]) {
			for j, column := range columns {
				value := float32(alpha) * hopperDot(row, column)
				if beta != 0 {
					value += float32(beta) * sums[i*c.Stride+j]
				}
				sums[i*c.Stride+j] = value
			}
		}
		return nil
	}, engine.Claim{View: a.Data, Arg: "a"}, engine.Claim{View: b.Data, Arg: "b"}, engine.Claim{View: c.Data, Arg: "c", Write: true})
}

// redone counts the elements that the CPU has redone.
var redone int

// The CPU redoes tiles as the kernels do.
func init() {
	onDevice := redo
	redo = func(h *engine.Handle, arithmetic driver.ElementType, a, b, sums matrix.Layout, mask, scratch engine.View) error {
		if h.DeviceOf().Backend != "cpu" {
			return onDevice(h, arithmetic, a, b, sums, mask, scratch)
		}
		_, k := a.Dims()
		inA, inB := a.Stepped(), b.Stepped()
		return h.OnHost(func(memory [][]byte) error {
			left, right, out := engine.Elements[float32](memory[0]), engine.Elements[float32](memory[1]), engine.Elements[float32](memory[2])
			for i := range sums.Rows {
				for j := range sums.Cols {
					if memory[3][i/tileSide*ceilDiv(sums.Cols, tileSide)+j/tileSide] == 0 {
						continue
					}
					var sum float64
					for l := range k {
						if x, y := left[inA.At(i, l)], right[inB.At(l, j)]; arithmetic == driver.Float64 {
							sum += float64(x) * float64(y)
						} else {
							sum = float64(kernel.FMA(x, y, float32(sum)))
						}
					}
					out[i*sums.Stride+j] = float32(sum)
					redone++
				}
			}
			for i := range memory[4] { // whatever shares it with the panels is lost
				memory[4][i] = 0xff
			}
			return nil
		}, engine.Claim{View: a.Data}, engine.Claim{View: b.Data}, engine.Claim{View: sums.Data, Write: true},
			engine.Claim{View: mask}, engine.Claim{View: scratch, Write: true})
	}
}

func TestTheModelCutsAsHopperDoes(t *testing.T) {
	squared := func(x ...float32) float32 {
		factors := make([]factor, len(x))
		for i := range x {
			factors[i] = factorOf(float16.Fromfloat32(x[i]))
		}
		return hopperDot(factors, factors)
	}
	const small, smaller = 0x1p-12, 0x1p-13
	assert.Equal(t, float32(1+0x1p-23), squared(1, small, small), "terms of one step are added before the total is cut")
	assert.Equal(t, float32(1+0x1p-23), squared(1, small, small, small), "the total is not rounded up")
	assert.Equal(t, float32(1), squared(1, smaller, smaller, smaller, smaller, smaller, smaller, smaller, smaller), "each term is cut first")
}
