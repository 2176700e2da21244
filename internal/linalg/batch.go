package linalg

import (
	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/blaskernel"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/matrix"
)

// Batch is matrices of one shape at equal distances.
type Batch struct {
	First       matrix.Layout // its data runs on to the end of the last matrix
	Count, Step int
}

// At returns a matrix of the batch, whose elements have the given size.
func (b *Batch) At(element, i int) matrix.Layout {
	m := b.First
	if b.Count > 1 && !isEmpty(m) {
		m.Data = m.Data.Sub(i*b.Step*element, m.Data.Size()-(b.Count-1)*b.Step*element)
	}
	return m
}

// GemmBatch computes c = alpha·a·b + beta·c for each matrix of three batches. out is c's type.
func (j Job) GemmBatch(out driver.ElementType, alpha complex128, a, b Batch, beta complex128, c Batch) error {
	if c.Count == 0 || isEmpty(c.First) {
		return nil
	}
	if c.Count > 1 || j.Type.IsComplex() {
		if err := j.allAtOnce(out, alpha, a, b, beta, c); !isUnsupported(err) {
			return err
		}
	}
	if j.Type.IsComplex() {
		return j.complexProducts(alpha, a, b, beta, c)
	}
	for i := range c.Count {
		if err := j.RealGemm(out, real(alpha), a.At(j.Type.Size(), i), b.At(j.Type.Size(), i), real(beta), c.At(out.Size(), i)); err != nil {
			return err
		}
	}
	return nil
}

// allAtOnce gives the batch to the vendor's library, or else to a kernel for small matrices.
func (j Job) allAtOnce(out driver.ElementType, alpha complex128, a, b Batch, beta complex128, c Batch) error {
	if c.First.Transposed {
		a, b = b, a
		a.First, b.First, c.First = a.First.T(), b.First.T(), c.First.T()
	}
	batch := driver.Batch{
		Gemm: driver.Gemm{
			In: j.Type, Out: out, M: c.First.Rows, N: c.First.Cols, Alpha: real(alpha), Beta: real(beta),
			A: a.First.Operand(), B: b.First.Operand(), C: c.First.Operand(), AllowTF32: j.AllowTF32,
		},
		Count: c.Count, StepA: a.Step, StepB: b.Step, StepC: c.Step,
		ImagAlpha: imag(alpha), ImagBeta: imag(beta), ConjA: a.First.Conjugated, ConjB: b.First.Conjugated,
	}
	if alpha != 0 {
		_, batch.K = a.First.Dims()
	}
	operands := engine.Operands{A: a.First.Data, B: b.First.Data, C: c.First.Data}
	own := func() error { return blaskernel.Products(j.handle(), batch, operands) }
	if onProvenGPU(j.H) && areNarrow(j.H, &batch) {
		if done, err := attempt(j.H, j.Type, &operands, own); done {
			return err
		}
	}
	if batch.K > 0 && (!batch.ConjA || batch.A.Transposed) && (!batch.ConjB || batch.B.Transposed) {
		if err := j.H.GemmBatch(batch, operands); !isUnsupported(err) {
			return err
		}
	}
	if !j.suitsKernel(&batch) {
		return driver.ErrUnsupported
	}
	return own()
}

// suitsKernel reports whether launching each product would cost more than a plain kernel loses
// against a tuned one.
func (j Job) suitsKernel(b *driver.Batch) bool {
	const deepest = 2048 // one thread goes through all of k
	most := 256.0 * 256 * 256
	if j.onProcessor() {
		most = 48 * 48 * 48
	}
	_, onHost := j.H.HostLevel()
	return !onHost && b.Count > 1 && b.K <= deepest && float64(b.M)*float64(b.N)*float64(max(b.K, 1)) <= most
}
