package translate

import (
	"fmt"
	"slices"
	"strings"
)

// node is a step of the translated kernel.
type node interface{ isNode() }

type (
	// line is a C statement. Its text may wait for the address spaces.
	line func() string
	// label is where jumps go, always forwards.
	label int
	jump  struct {
		condition string // empty for always
		to        label
	}
	// loop repeats until a jump leaves it. Its head holds the test that usually does.
	loop struct {
		head, body []node
		hint       string // a macro of the prelude, for the compiler
	}
	// verbatim is C around nodes that never jump out of it.
	verbatim struct {
		open, close string
		body        []node
		collective  bool // all threads of the group must run it, even those that are elsewhere
	}
)

func (line) isNode()     {}
func (label) isNode()    {}
func (jump) isNode()     {}
func (loop) isNode()     {}
func (verbatim) isNode() {}

func (t *translator) emit(nodes ...node) {
	if t.emitted++; t.emitted > maxStatements {
		t.refuse("with its calls inlined the kernel has more than %d statements; use loops for repeated calls, or split it", maxStatements)
	}
	t.nodes = append(t.nodes, nodes...)
}

func (t *translator) line(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	t.emit(line(func() string { return text }))
}

func (t *translator) newLabel() label {
	t.names++
	return label(t.names)
}

func (t *translator) jumpUnless(condition string, to label) { t.emit(jump{"!" + condition, to}) }

// capture returns what f emits.
func (t *translator) capture(f func()) []node {
	outer := t.nodes
	t.nodes = nil
	f()
	inner := t.nodes
	t.nodes = outer
	return inner
}

// within emits what f emits inside a C block.
func (t *translator) within(open string, f func()) {
	t.emit(verbatim{open: open + " {", close: "}", body: t.capture(f)})
}

func waits(nodes ...node) bool {
	return slices.ContainsFunc(nodes, func(n node) bool {
		switch n := n.(type) {
		case loop:
			return waits(n.head...) || waits(n.body...)
		case verbatim:
			return n.collective || waits(n.body...)
		}
		return false
	})
}

// printer writes nodes as C.
//
// Every thread of a group must pass the same barriers, even one that has returned or is in another
// branch. So a jump over a barrier only notes its label in "at", and the thread then skips each
// stretch of ordinary code until it comes to that label. A loop with a barrier runs while any
// thread wants it to.
type printer struct {
	strings.Builder
	indent   int
	used     map[label]bool
	awaited  map[label]bool // some thread may be skipping towards it
	stretch  int
	internal map[label]bool // of the stretch being written; nil when no jump can leave it
}

const (
	vote        = "VOTE();"
	ballotBytes = 32
)

func render(nodes []node) string {
	p := &printer{indent: 1, used: map[label]bool{}, awaited: map[label]bool{}}
	if waits(nodes...) {
		p.inStep(nodes)
	} else {
		p.plain(nodes)
	}
	return p.String()
}

func (p *printer) printf(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" {
		p.WriteString(strings.Repeat("\t", p.indent) + text + "\n")
	}
}

func (p *printer) block(open, closing string, body func()) {
	p.printf("%s", open)
	p.indent++
	body()
	p.indent--
	p.printf("%s", closing)
}

func (p *printer) plain(nodes []node) {
	for i, n := range nodes {
		switch n := n.(type) {
		case line:
			p.printf("%s", n())
		case label:
			if p.used[n] {
				p.printf("L%d:;", n)
			}
		case jump:
			if i+1 == len(nodes) || nodes[i+1] != node(n.to) {
				p.jump(n)
			}
		case loop:
			p.block(n.hint+"for (;;) {", "}", func() { p.plain(slices.Concat(n.head, n.body)) })
		case verbatim:
			p.block(n.open, n.close, func() { p.plain(n.body) })
		}
	}
}

func (p *printer) jump(j jump) {
	text := fmt.Sprintf("goto L%d;", j.to)
	if p.internal == nil || p.internal[j.to] {
		p.used[j.to] = true
	} else {
		p.awaited[j.to] = true
		text = fmt.Sprintf("{ at = %d; goto S%d; }", j.to, p.stretch)
	}
	if j.condition != "" {
		text = "if (" + j.condition + ") " + text
	}
	p.printf("%s", text)
}

func (p *printer) inStep(nodes []node) {
	for len(nodes) > 0 {
		end := slices.IndexFunc(nodes, func(n node) bool {
			l, isLabel := n.(label)
			return isLabel && p.awaited[l] || waits(n)
		})
		if end < 0 {
			end = len(nodes)
		}
		if end > 0 {
			p.skippable(nodes[:end])
			nodes = nodes[end:]
			continue
		}
		switch n := nodes[0].(type) {
		case label:
			p.printf("if (at == %d) at = 0;", n)
		case loop:
			p.block("for (;;) {", "}", func() {
				p.inStep(n.head)
				p.printf(vote)
				p.inStep(n.body)
				p.printf("REJOIN();")
			})
		default:
			p.plain(nodes[:1])
		}
		nodes = nodes[1:]
	}
}

func (p *printer) skippable(nodes []node) {
	p.stretch++
	p.internal = map[label]bool{}
	p.noteLabels(nodes)
	p.block("if (!at) {", fmt.Sprintf("S%d:; }", p.stretch), func() { p.plain(nodes) })
	p.internal = nil
}

func (p *printer) noteLabels(nodes []node) {
	for _, n := range nodes {
		switch n := n.(type) {
		case label:
			p.internal[n] = true
		case loop:
			p.noteLabels(n.head)
			p.noteLabels(n.body)
		case verbatim:
			p.noteLabels(n.body)
		}
	}
}
