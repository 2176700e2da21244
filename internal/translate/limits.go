package translate

import "go/ast"

// Limits of a kernel, well above real use.
const (
	maxStatements    = 100_000
	maxNesting       = 100  // of statements and calls, and of types
	maxSyntaxDepth   = 1000 // of one function; each operator or else of a chain is a level
	maxTypeParts     = 10_000
	maxTypeBytes     = 1 << 40
	maxValueBytes    = 3 << 10
	maxConstantBytes = 32
	maxSharedBytes   = 48 << 10
	maxPrivateBytes  = 256 << 10
	// maxSteps bounds the products of the others, such as a large type in each of many statements.
	maxSteps = 2_000_000
)

// spend counts work whose amount the user's code decides.
func (t *translator) spend(steps int) {
	if t.Steps += steps; t.Steps > maxSteps {
		t.refuse("with its calls inlined the kernel takes more than %d steps to translate; use loops for repeated calls, and arrays for repeated fields", maxSteps)
	}
}

// enter notes where the translation is, and returns what leaves again.
func (t *translator) enter(n ast.Node) (leave func()) {
	t.moveTo(n.Pos())
	if t.depth++; t.depth > maxNesting {
		t.refuse("statements and calls nest more than %d deep; flatten the kernel", maxNesting)
	}
	return func() { t.depth-- }
}

// measure returns the number of nodes in a function's body.
func (t *translator) measure(body *ast.BlockStmt) int {
	if t.measured[body] == 0 {
		nodes := 0
		ast.PreorderStack(body, nil, func(n ast.Node, around []ast.Node) bool {
			if nodes++; len(around) > maxSyntaxDepth {
				t.moveTo(n.Pos())
				t.refuse("expressions or statements nest more than %d deep; split them, or use a loop", maxSyntaxDepth)
			}
			return true
		})
		t.measured[body] = nodes
	}
	return t.measured[body]
}

// typeBudget is the parts that one type may still have.
type typeBudget int

// takePart does not name the type, whose text may be exponentially long.
func (t *translator) takePart(left *typeBudget) {
	t.spend(1)
	if *left--; *left < 0 {
		t.refuse("a type here has more than %d parts; use arrays for repeated fields", maxTypeParts)
	}
}
