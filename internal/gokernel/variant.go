package gokernel

import (
	"math/bits"

	"github.com/accel/accel/internal/dialect"
	"github.com/accel/accel/internal/engine"
	"github.com/accel/accel/internal/simt"
)

// Variant is what a kernel is specialised for when it is compiled.
type Variant struct {
	Form
	Proofs uint64 // a bit for each check that cannot fail
}

// Form is the part of a Variant that must match a launch exactly.
type Form struct {
	Group   [3]int
	Hollow  bool // every buffer is empty, and the runtime needs the report passed in their place
	Whole   bool // the grid was given in groups, so none is incomplete
	Sides   int
	Narrow  bool // the grid is one launch, whose positions fit in 32 bits
	Aligned bool // every buffer suits the widest access to its elements
	// A Special variant has the kernel's constant parameter compiled in.
	Special  bool
	Constant [32]byte
}

// mayFail reports whether a variant needs a report. One that does not costs no more to launch and
// to wait for than a native kernel.
func (in *Instance) mayFail(v Variant) bool {
	return v.Hollow || !in.Provable || in.Checks&^v.Proofs != 0
}

type loaded struct {
	variant Variant
	checked *engine.Checked
}

// mostSets bounds the compiles that leaving out different sets of checks can cost.
const mostSets = 4

// compiled returns the variant that a launch needs, and compiles it the first time.
func (in *Instance) compiled(h *engine.Handle, shape *engine.Shape, buffers []engine.Claim, values []byte) (*engine.Checked, error) {
	v := in.variant(h, shape, buffers, values)
	var safe *loaded // the best that makes every check that this launch needs
	all, sets := in.loaded.all(), 0
	for i := range all {
		l := &all[i]
		if l.variant.Form != v.Form || !l.checked.Serves(h) {
			continue
		}
		if sets++; l.variant.Proofs == v.Proofs {
			return l.checked, nil
		}
		if l.variant.Proofs&^v.Proofs == 0 && (safe == nil || bits.OnesCount64(l.variant.Proofs) > bits.OnesCount64(safe.variant.Proofs)) {
			safe = l
		}
	}
	if sets >= mostSets {
		if safe != nil {
			return safe.checked, nil
		}
		v.Proofs = 0
	}
	type key struct {
		*Instance
		Variant
	}
	if err := h.CheckClaims(buffers...); err != nil {
		return nil, err
	}
	built := v
	// NVIDIA's OpenCL compiler takes about a second, however little code a constant leaves.
	if v.Special && dialect.ComputeCapability(h.DeviceOf().Info.Arch) > 0 && h.CompilesOpenCL() {
		built.Special, built.Constant = false, [len(v.Constant)]byte{}
	}
	checked, err := engine.Builtin(h, key{in, built}, func() (*engine.Checked, error) { return in.compile(h, built) })
	if err == nil {
		in.loaded.add(loaded{v, checked}, func(l loaded) bool { return l.checked == checked && l.variant == v || l.checked.Closed() })
	}
	return checked, err
}

func (in *Instance) variant(h *engine.Handle, shape *engine.Shape, buffers []engine.Claim, values []byte) Variant {
	v := Variant{Form: Form{Group: shape.Group, Whole: shape.Whole, Sides: 1, Narrow: true, Aligned: true}}
	info := &h.DeviceOf().Info
	for i, side := range shape.Group {
		if shape.Size[i]|side > 1 {
			v.Sides = i + 1
		}
		v.Narrow = v.Narrow && shape.Size[i] <= side*mostGroups(&info.Limits, i, side)
	}
	v.Hollow = len(buffers) > 0 && engine.PassesOffsets(info)
	for i, align := range in.Alignments {
		v.Hollow = v.Hollow && buffers[i].View.Size() == 0
		v.Aligned = v.Aligned && (align == 1 || buffers[i].View.Aligned(align))
	}
	if len(in.Constant) > 0 && shape.Size[0]*shape.Size[1]*shape.Size[2] >= simt.SpecialThreads {
		v.Special = true
		for _, at := range in.Constant {
			v.Constant[at-in.Constant[0]] = values[at]
		}
	}
	v.Proofs = in.Prove(shape, buffers, values)
	return v
}
