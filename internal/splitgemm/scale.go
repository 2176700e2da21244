package splitgemm

import (
	"math"

	"github.com/accel/accel/kernel"
)

// source is an operand as it is stored. Its sides are those of a block, so 32 bits hold them, and
// wider arithmetic would take longer than the loads.
type source struct {
	rows, cols int32
	stride     int
	alongK     bool // its rows are its lines
}

// turn takes a line and a step of k to a column and a row, and back.
func (s source) turn(x, y int) (int, int) {
	if s.alongK {
		return y, x
	}
	return x, y
}

// at returns zero beyond the operand. It loads all the same, so that a thread's loads overlap.
func (s source) at(data []float32, col, row int) float32 {
	x := data[int(min(int32(row), s.rows-1))*s.stride+int(min(int32(col), s.cols-1))]
	if int32(row) >= s.rows || int32(col) >= s.cols {
		return 0
	}
	return x
}

// squares describes some elements. float64 holds the square of any float32. The sum leaves infinities out.
type squares struct{ sum, largest float64 }

// measure has a group for each slice of groupSide lines. As many threads take turns at a line's elements.
//
//accel:kernel group=16x16 fuse name=launchMeasure
func measure(t kernel.Thread, s source, lines, slice int, data []float32, parts []squares) {
	ofStrands := kernel.Shared[[groupSide][groupSide + 1]squares](t)
	band, part := s.turn(t.Group().X, t.Group().Y)
	within, strand := s.turn(t.Local().X, t.Local().Y)
	var sum float64
	var largest float32
	for unit := range slice / sliceUnit {
		for i := range sliceUnit / groupSide {
			col, row := s.turn(band*groupSide+within, part*slice+unit*sliceUnit+i*groupSide+strand)
			x := kernel.Abs(s.at(data, col, row))
			if x > largest {
				largest = x
			}
			if x > math.MaxFloat32 {
				x = 0
			}
			sum += float64(x) * float64(x)
		}
	}
	ofStrands[strand][within] = squares{sum, float64(largest) * float64(largest)}
	t.Barrier()
	if t.Local().Y == 0 {
		var all squares
		for i := range groupSide {
			all = all.and(ofStrands[i][t.Local().X])
		}
		parts[min(part*lines+band*groupSide+t.Local().X, len(parts)-1)] = all
	}
}

func (s squares) and(t squares) squares {
	if t.largest > s.largest {
		s.largest = t.largest
	}
	return squares{s.sum + t.sum, s.largest}
}

// scale describes a line. A NaN in it makes its norm NaN. An infinity makes its weight NaN, and leaves
// the norm to the other elements, since their sum may overflow the other way.
type scale struct {
	exponent int64   // its elements are counted in units of two to this power
	weight   float32 // one over the sum of their squares, in those units, or zero if they all are
	norm     float32 // in normUnits
}

const (
	// A slice's sums stay below the product of two lines' norms in it, which are kept below the root of
	// this. Up to there, Hopper's matrix units add whole numbers with no loss but the total's last bit.
	mostSum = 0x1p25
	// float16 has every whole number of so many bits.
	leadBits = 11
	// normUnit keeps the norm of the deepest line within float32.
	normUnit = 0x1p9
)

// chooseScale has a thread for each line, and takes the smallest unit that keeps to those limits.
//
//accel:kernel group=64 fuse name=launchChooseScale
func chooseScale(t kernel.Thread, lines, slices int, parts []squares, scales []scale) {
	var all squares
	var fullestSlice float64
	for slice := range slices {
		part := parts[slice*lines+t.X()]
		if all = all.and(part); part.sum > fullestSlice {
			fullestSlice = part.sum
		}
	}
	whole := all.sum
	if whole < 3*fullestSlice { // plain arithmetic would lose less on so few terms than that bit
		fullestSlice *= 2
	}
	own := scale{norm: float32(math.Sqrt(whole) / normUnit)}
	if all.largest > math.MaxFloat64 {
		own.weight = float32(math.NaN())
	} else if whole > 0 {
		leastUnitSquared := max(fullestSlice/mostSum, all.largest/(1<<(2*leadBits)))
		own.exponent = exponentOf(leastUnitSquared)>>1 + 1
		own.weight = float32(powerOfTwo(2*own.exponent) / whole)
	}
	scales[t.X()] = own
}

const exponentBias, fractionBits = 1023, 52

func exponentOf(x float64) int64 {
	return int64(math.Float64bits(math.Abs(x))>>fractionBits) - exponentBias
}

func powerOfTwo(exponent int64) float64 {
	return math.Float64frombits(uint64(exponent+exponentBias) << fractionBits)
}
