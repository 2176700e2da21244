package cpugemm

import (
	"math"

	"github.com/x448/float16"

	"github.com/accel/accel/bfloat16"
)

// reference is what every other implementation, on every device, is compared with. It shares no
// logic with them. float64 also holds every sum of int8 products that fits in memory exactly.
func (p *Product[In, Out]) reference() {
	var a, b []float64
	if p.Alpha != 0 {
		a = exactRows(p.A.Data, p.M, p.K, p.A.Stride, p.A.Transposed)
		plain := p.B
		if p.PackedB {
			plain = unpack(p.B.Data, p.K, p.N)
		}
		b = exactRows(plain.Data, p.N, p.K, plain.Stride, !plain.Transposed)
	}
	for i := range p.M {
		for j := range p.N {
			var sum float64
			if len(a) > 0 {
				row, column := a[i*p.K:][:p.K], b[j*p.K:][:p.K]
				for l := range row {
					sum += row[l] * column[l]
				}
			}
			p.setReference(&p.C.Data[indexOf(i, j, p.C.Stride, p.C.Transposed)], sum)
		}
	}
}

func (p *Product[In, Out]) setReference(c *Out, sum float64) {
	if c, ok := any(c).(*int32); ok {
		*c = int32(p.Alpha)*int32(int64(sum)) + int32(p.Beta)**c
		return
	}
	var result float64
	if p.K > 0 {
		result = p.Alpha * sum
	}
	if p.Beta != 0 {
		result += p.Beta * exact(*c)
	}
	*c = nearest[Out](result)
}

// exactRows returns a dense copy of a matrix, so that the inner loop converts nothing.
func exactRows[T Element](data []T, rows, cols, stride int, transposed bool) []float64 {
	dense := make([]float64, rows*cols)
	for i := range rows {
		for j := range cols {
			dense[i*cols+j] = exact(data[indexOf(i, j, stride, transposed)])
		}
	}
	return dense
}

func indexOf(row, col, stride int, transposed bool) int {
	if transposed {
		return col*stride + row
	}
	return row*stride + col
}

func exact[T Element](x T) (f float64) {
	switch x := any(x).(type) {
	case float64:
		f = x
	case float32:
		f = float64(x)
	case float16.Float16:
		f = float64(x.Float32())
	case bfloat16.BFloat16:
		f = float64(x.Float32())
	case int8:
		f = float64(x)
	case int32:
		f = float64(x)
	}
	return f
}

func nearest[T Element](f float64) (x T) {
	switch x := any(&x).(type) {
	case *float64:
		*x = f
	case *float32:
		*x = float32(f)
	case *float16.Float16:
		*x = float16.Fromfloat32(roundToOdd(f))
	case *bfloat16.BFloat16:
		*x = bfloat16.Fromfloat32(roundToOdd(f))
	case *int8:
		*x = int8(f)
	case *int32:
		*x = int32(f)
	}
	return x
}

// roundToOdd narrows f so that rounding the result again is the same as rounding f once.
func roundToOdd(f float64) float32 {
	narrow := float32(f)
	bits := math.Float32bits(narrow)
	switch size := math.Abs(float64(narrow)); {
	case size > math.Abs(f):
		bits = (bits - 1) | 1
	case size < math.Abs(f):
		bits |= 1
	}
	return math.Float32frombits(bits)
}
