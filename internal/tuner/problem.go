package tuner

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/x448/float16"

	"github.com/accel/accel"
	"github.com/accel/accel/bfloat16"
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/owngemm"
)

// errWrong is wrapped by the error for a result that differs from the reference's.
var errWrong = errors.New("wrong result")

// shape is that of a product, and of how its operands lie.
type shape struct {
	m, n, k        int
	transA, transB bool
	// awkward operands are misaligned and have gaps, and C is scaled and added to.
	awkward bool
}

func (s shape) operations() float64 { return 2 * float64(s.m) * float64(s.n) * float64(s.k) }

// A problem is a product on the device with a known answer. Its elements are whole numbers, so
// that sums are exact in any order and a right result has exactly the reference's bytes.
type problem struct {
	shape
	h            *accel.Handle
	gemm         driver.Gemm
	operands     engine.Operands
	buffers      []accel.Buffer[byte] // A, B and C, with what surrounds them
	before, want []byte               // all of C's buffer
}

// matrix is an operand on the host. The bytes around its elements are NaN in every float type.
type matrix struct {
	driver.Matrix
	bytes      []byte
	start, end int // of the elements, in bytes
}

// rowPeriod is how often the rows of a large A repeat, so that the reference computes only so many.
const rowPeriod = 13

// newMatrix draws the first period stored rows from values, and repeats them.
func newMatrix(random *rand.Rand, s shape, t driver.ElementType, rows, cols, period int, transposed bool, values ...float32) matrix {
	const guardBytes = 256
	if transposed {
		rows, cols = cols, rows
	}
	size, m := t.Size(), matrix{Matrix: driver.Matrix{Stride: max(cols, 1), Transposed: transposed}}
	if s.awkward {
		m.start, m.Stride = 3*size, cols+2
	}
	if m.end = m.start; rows > 0 && cols > 0 {
		m.end += ((rows-1)*m.Stride + cols) * size
	}
	m.bytes = bytes.Repeat([]byte{0xff}, m.end+guardBytes)
	var encoded []byte
	for _, value := range values {
		encoded = appendElement(appendElement(encoded, t, value), t, -value)
	}
	for row := 0; row < min(rows, period) && len(values) > 0; row++ {
		for col := range cols {
			copy(m.bytes[m.start+(row*m.Stride+col)*size:][:size], encoded[random.IntN(2*len(values))*size:])
		}
	}
	m.repeatRows(m.bytes, period, size)
	return m
}

func (m *matrix) repeatRows(data []byte, period, size int) {
	step := int(min(int64(period)*int64(m.Stride*size), int64(m.end)))
	for at := m.start + step; at < m.end; at += step {
		copy(data[at:m.end], data[m.start:][:step])
	}
}

func appendElement(data []byte, t driver.ElementType, value float32) []byte {
	order := binary.NativeEndian
	switch t {
	case driver.Float64:
		return order.AppendUint64(data, math.Float64bits(float64(value)))
	case driver.Float32:
		return order.AppendUint32(data, math.Float32bits(value))
	case driver.Float16:
		return order.AppendUint16(data, float16.Fromfloat32(value).Bits())
	case driver.BFloat16:
		return order.AppendUint16(data, bfloat16.Fromfloat32(value).Bits())
	case driver.Int8:
		return append(data, byte(int8(value)))
	}
	return order.AppendUint32(data, uint32(int32(value)))
}

// newProblem asks reference for the answer, and puts the operands on h's device.
func newProblem(h, reference *accel.Handle, t owngemm.Types, s shape) (*problem, error) {
	random := rand.New(rand.NewPCG(1, 2))
	g := driver.Gemm{In: t.In, Out: t.Out, M: s.m, N: s.n, K: s.k, Alpha: 1}
	period, valuesOfA := rowPeriod, []float32{1, 2, 3}
	var valuesOfC []float32 // none, so that a C which is read shows
	if s.awkward {
		g.Alpha, g.Beta, valuesOfC = 2, 3, []float32{1, 5}
	}
	if s.awkward || s.transA {
		period = max(s.m, s.k)
	}
	if s.k == 0 {
		g.Alpha = 0
	}
	if t.In.Size() >= 4 {
		valuesOfA[2] = 2049 // it needs more bits than a lowered precision has
	}
	a := newMatrix(random, s, t.In, s.m, s.k, period, s.transA, valuesOfA...)
	b := newMatrix(random, s, t.In, s.k, s.n, max(s.k, s.n), s.transB, 1, 2, 3)
	c := newMatrix(random, s, t.Out, s.m, s.n, period, false, valuesOfC...)
	g.A, g.B, g.C = a.Matrix, b.Matrix, c.Matrix

	known := &problem{h: reference, gemm: g}
	defer known.free()
	known.gemm.M = min(s.m, period)
	if err := known.upload(a, b, c); err != nil {
		return nil, err
	}
	if err := (*engine.Handle)(reference).Gemm(&known.gemm, &known.operands); err != nil {
		return nil, err
	}
	want, err := known.buffers[2].Download()
	if err != nil {
		return nil, err
	}
	c.repeatRows(want, period, t.Out.Size())

	p := &problem{shape: s, h: h, gemm: g, before: c.bytes, want: want}
	if err := p.upload(a, b, c); err != nil {
		p.free()
		return nil, err
	}
	return p, nil
}

func (p *problem) upload(matrices ...matrix) error {
	for i, view := range []*engine.View{&p.operands.A, &p.operands.B, &p.operands.C} {
		m := matrices[i]
		buffer, err := accel.Upload(p.h, m.bytes)
		if err != nil {
			return err
		}
		p.buffers, *view = append(p.buffers, buffer), engine.Buffer[byte](buffer).Slice(m.start, m.end)
	}
	return nil
}

func (p *problem) free() {
	for _, buffer := range p.buffers {
		_ = buffer.Free() // it fails only on a lost device, which the next call reports
	}
}

func (p *problem) run(c owngemm.Config) error {
	return owngemm.RunWith((*engine.Handle)(p.h), &p.gemm, &p.operands, c)
}

// check compares every byte of C's buffer with the reference's, after multiply.
func (p *problem) check(multiply func() error) error {
	if err := cmp.Or(p.buffers[2].CopyFrom(p.before), multiply()); err != nil {
		return err
	}
	got, err := p.buffers[2].Download()
	if err == nil && !bytes.Equal(got, p.want) {
		return fmt.Errorf("%w in a %d×%d product of depth %d", errWrong, p.m, p.n, p.k)
	}
	return err
}
