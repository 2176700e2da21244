package splitgemm

import (
	"github.com/x448/float16"

	"github.com/accel/accel/kernel"
)

// run is the elements that a thread takes together.
const run = 4

type halves = [run]float16.Float16

// pieces says where an operand's pieces go. They follow one another along k, in a matrix that
// lies as the operand does. Each place is counted in runs.
type pieces struct {
	stride                   int
	lead, rest, whole, sizes int
	hasWhole                 bool
	// sizes holds one run of k out of every so many, a power of two.
	sampleBits uint8
}

// sample returns the place in the sample that step l of k competes for, and whether it has it. The
// choice is scattered, so that it follows no pattern in the data.
func (p pieces) sample(l int) (place int, chosen bool) {
	const goldenRatio = 0x9e3779b9
	group := l / run >> p.sampleBits
	mixed := uint32(group) * goldenRatio
	mixed = (mixed ^ mixed>>15) * goldenRatio >> 24
	return group*run + l%run, (uint32(l/run)^mixed)&(1<<p.sampleBits-1) == 0
}

// split has a thread for each run of a piece's stored rows, which it pads with zeros.
//
//accel:kernel group=32x8 name=launchSplit
func split(t kernel.Thread, s source, data []float32, scales []scale, p pieces, out []halves) {
	var lead, rest, whole, sizes halves
	for i := range run {
		line, _ := s.turn(t.X()*run+i, t.Y())
		x := float32(float64(s.at(data, t.X()*run+i, t.Y())) * powerOfTwo(-scales[line].exponent))
		rounded := kernel.RoundToEven(x)
		lead[i], rest[i] = float16.Fromfloat32(rounded), float16.Fromfloat32(x-rounded)
		whole[i], sizes[i] = float16.Fromfloat32(x), float16.Fromfloat32(kernel.Abs(x))
	}
	at := t.Y()*p.stride + t.X()
	out[p.lead+at], out[p.rest+at] = lead, rest
	if p.hasWhole {
		out[p.whole+at] = whole
	}
	if s.alongK {
		if place, chosen := p.sample(t.X() * run); chosen {
			out[p.sizes+t.Y()*p.stride+place/run] = sizes
		}
	} else if place, chosen := p.sample(t.Y()); chosen {
		out[p.sizes+place*p.stride+t.X()] = sizes
	}
}
