package ranks

import (
	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/parallel"
)

// StandIn is a type that is combined in place of another, with the conversions to it and back.
type StandIn struct {
	Type     driver.ElementType
	To, Back func(dst, src []byte)
}

// Signed keeps the order of the unsigned types that are not [Wider]'s.
var Signed = map[driver.ElementType]StandIn{
	driver.Uint32: {driver.Int32, flipTopBit[uint32](), flipTopBit[uint32]()},
	driver.Uint64: {driver.Int64, flipTopBit[uint64](), flipTopBit[uint64]()},
}

func flipTopBit[T uint32 | uint64]() func(dst, src []byte) {
	return converter(func(x T) T { return x ^ ^(^T(0) >> 1) })
}

// Wider gives four bytes to each type that has fewer. Sums of 16-bit floats are then rounded once.
var Wider = map[driver.ElementType]StandIn{
	driver.Float16:  {driver.Float32, converter(float16.Float16.Float32), converter(float16.Fromfloat32)},
	driver.BFloat16: {driver.Float32, converter(bfloat16.BFloat16.Float32), converter(bfloat16.Fromfloat32)},
	driver.Int8:     toInt32[int8](),
	driver.Int16:    toInt32[int16](),
	driver.Uint8:    toInt32[uint8](),
	driver.Uint16:   toInt32[uint16](),
}

func toInt32[T int8 | int16 | uint8 | uint16]() StandIn {
	return StandIn{driver.Int32, converter(func(x T) int32 { return int32(x) }), converter(func(x int32) T { return T(x) })}
}

func converter[From, To any](convert func(From) To) func(dst, src []byte) {
	return func(dst, src []byte) {
		to := engine.Elements[To](dst)
		for i, x := range engine.Elements[From](src) {
			to[i] = convert(x)
		}
	}
}

var combiners = map[driver.ElementType]func(how driver.Combiner, into, other []byte){
	driver.Float32: combine[float32], driver.Int32: combine[int32], driver.Uint32: combine[uint32],
	driver.Float64: combine[float64], driver.Int64: combine[int64], driver.Uint64: combine[uint64],
}

func combine[T float32 | float64 | int32 | int64 | uint32 | uint64](how driver.Combiner, into, other []byte) {
	b := engine.Elements[T](other)
	a := engine.Elements[T](into)[:len(b)]
	switch how {
	case driver.CombineSum:
		for i, x := range b {
			a[i] += x
		}
	case driver.CombineProduct:
		for i, x := range b {
			a[i] *= x
		}
	case driver.CombineMin:
		for i, x := range b {
			a[i] = min(a[i], x)
		}
	case driver.CombineMax:
		for i, x := range b {
			a[i] = max(a[i], x)
		}
	}
}

// onCores shares out count elements of the given size, if they are worth waking a core for.
func onCores(count, size int, f func(lo, hi int)) {
	const leastBytes = 2 << 20
	parallel.Ranges(count, count*size/leastBytes, f)
}

func move(dst, src []byte) {
	onCores(len(src), 1, func(lo, hi int) { copy(dst[lo:hi], src[lo:hi]) })
}

// reduce combines the sources in order, into each destination, which may be one of them.
func reduce(t driver.ElementType, how driver.Combiner, dsts, srcs [][]byte) {
	onCores(len(srcs[0])/t.Size(), t.Size(), func(lo, hi int) { reduceRange(t, how, dsts, srcs, lo, hi) })
}

// reduceRange finishes one cached piece at a time.
func reduceRange(t driver.ElementType, how driver.Combiner, dsts, srcs [][]byte, lo, hi int) {
	const pieceElements = 4096
	w, narrow := Wider[t]
	if !narrow {
		same := func(dst, src []byte) { copy(dst, src) }
		w = StandIn{t, same, same}
	}
	room := min(hi-lo, pieceElements) * w.Type.Size()
	total, widened := make([]byte, room), make([]byte, room)
	for start := lo; start < hi; start += pieceElements {
		n := min(pieceElements, hi-start)
		piece := func(whole []byte) []byte { return whole[start*t.Size():][:n*t.Size()] }
		total = total[:n*w.Type.Size()]
		w.To(total, piece(srcs[0]))
		for _, src := range srcs[1:] {
			operand := piece(src)
			if narrow {
				w.To(widened, operand)
				operand = widened[:len(total)]
			}
			combiners[w.Type](how, total, operand)
		}
		for _, dst := range dsts {
			w.Back(piece(dst), total)
		}
	}
}
