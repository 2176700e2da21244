// Package translate turns a type-checked Go kernel into C that CUDA, HIP and OpenCL all compile,
// after the prelude in internal/gokernel.
//
// Every call is inlined. That makes generics and function values static, and gives each pointer
// one address space. Statements become a flat list of jumps, and expressions have no effects.
//
// A failed check does not branch: it clears the thread's flag, which guards every store. Loads
// from several checked indexes can then be in flight together.
package translate

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"

	"github.com/accel/accel/internal/bounds"
)

// Kernel is one instance of a kernel to translate.
type Kernel struct {
	Func     *types.Func
	Combine  *types.Func // with the same type parameters; nil unless the kernel reduces
	TypeArgs []types.Type
	Fuse     bool
	Constant string // the parameter that large launches compile in, if any
}

// Result is a translated kernel.
type Result struct {
	Code    string
	Sites   []string // the places that can fail, which the code numbers from 1
	Written []bool   // for each slice parameter
	// Bounds works out ranges for a launch. PROVEN(i) may be set where step Proofs[i] comes to 1.
	Bounds []bounds.Step
	Proofs []int64
	// If the kernel is Provable, it cannot fail once all the proofs in the set Checks hold.
	Checks   uint64
	Provable bool
	Layout   string // of the parameters and the result
	// Constant lists the offsets among the values of that parameter's bytes, without its padding.
	Constant []int64
	// For each buffer, the size of its element and the alignment that would let that move in one access.
	ElementSizes, Alignments []int64
	// Cooperates is set if threads share memory or wait for each other, and SeesGroups also if
	// they only ask where they are.
	Cooperates, SeesGroups bool
	// Exact is set if the code depends on the identity of a type argument, not only on its kind.
	Exact                     bool
	SharedBytes, PrivateBytes int64
	SharedPerThread           int64
	Tile                      int // elements that a thread of a reduction takes at a time
	Steps                     int // of work that the translation took
}

// Error is a refusal, at a place in the user's code.
type Error struct {
	Position token.Position
	Text     string
}

func (e *Error) Error() string { return fmt.Sprintf("%s: %s", e.Position, e.Text) }

type translator struct {
	*Program
	Result
	fuse, reducing bool

	frame     *frame
	position  token.Pos // the latest in code that is not a library's
	nodes     []node
	loop      *loopScope
	depth     int // of statements and calls
	emitted   int
	checks    int
	openLoops int // whose length depends on what the threads compute
	names     int

	terms  map[termKey]*term
	facts  []fact
	proofs program

	changed  map[ast.Node]map[types.Object]bool
	measured map[*ast.BlockStmt]int
	sites    numbering

	variables []*variable
	flows     map[*class][]*class // where each pointer's value may be copied to
	buffers   []*class
	shared    []string // declarations
	zeroing   []string
	typedefs  typedefs
	atEnd     []func() // checks that need every pointer's class
}

// Translate translates one instance, or gives an [*Error].
func (p *Program) Translate(k Kernel) (result *Result, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	t := &translator{Program: p, fuse: k.Fuse, reducing: k.Combine != nil, frame: &frame{}, position: k.Func.Pos()}
	t.terms, t.changed = map[termKey]*term{}, map[ast.Node]map[types.Object]bool{}
	t.measured, t.flows = map[*ast.BlockStmt]int{}, map[*class][]*class{}
	t.Provable = true
	t.kernel(k)
	t.Sites = t.sites.list
	return &t.Result, nil
}

// refuse ends the translation.
func (t *translator) refuse(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if f := t.frame; f.library {
		text = fmt.Sprintf("%s cannot run in a kernel: %s", f.name, text)
	}
	panic(&Error{t.Fset.Position(t.position), text})
}

func (t *translator) moveTo(position token.Pos) {
	if !t.frame.library {
		t.position = position
	}
}

// checked returns a condition that the thread fails without, unless it is proven.
func (t *translator) checked(proven proof, condition string, at token.Pos, fault string) string {
	switch proven {
	case always:
		return "1"
	case never:
		t.Provable = false
	default:
		t.Checks |= 1 << proven
		condition = fmt.Sprint(proven, " || ", condition)
	}
	holds := t.snapshot(computed(boolShape, "%s", condition)).code
	t.moveTo(at)
	where := t.Fset.Position(t.position)
	site := fmt.Sprintf("%s:%d: %s", filepath.Base(where.Filename), where.Line, fault)
	t.checks++
	t.line("CHECK(%s, %d);", holds, t.sites.numberOf(site)+1)
	return holds
}
