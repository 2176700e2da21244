package translate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// shortTrips is how many iterations a thread may go on for after it has failed. Testing for that
// in each would keep compilers from unrolling the loop.
const shortTrips = 4096

// iteration returns the nodes of a loop's body, which f emits.
func (t *translator) iteration(f func()) []node {
	t.loop = &loopScope{outer: t.loop}
	defer func() { t.loop = t.loop.outer }()
	return t.capture(f)
}

func (t *translator) forStatement(s *ast.ForStmt) {
	counter, step := t.counterOf(s)
	if counter != nil && t.countedFor(s, counter, step) {
		return
	}
	if s.Cond == nil {
		t.noteReturn(nil) // a thread that has failed leaves the loop, and may run off the function's end
	}
	t.openLoops++
	first := len(t.variables)
	var start value
	if counter == nil {
		t.statement(s.Init, "")
	} else {
		start = t.settled(t.as(t.evaluate(s.Init.(*ast.AssignStmt).Rhs...)[0], t.shapeOf(counter.Type())))
		t.define(counter, start)
	}
	own, inner := t.variables[first:], t.innermost()
	var head []node
	body := t.iteration(func() {
		for _, v := range own {
			v.renewedIn = t.loop
		}
		head = t.capture(func() {
			t.jumpUnless("OK", inner.end)
			if s.Cond != nil {
				t.jumpUnless(t.evaluate(s.Cond)[0].code, inner.end)
			}
		})
		if counter != nil && start.shape.size == 8 { // a narrower one could wrap round
			t.capture(func() { // only their terms are wanted
				by, high := t.as(t.evaluate(step)[0], start.shape), t.as(t.evaluate(s.Cond.(*ast.BinaryExpr).Y)[0], start.shape)
				t.bound(counter, t.counter(t.termOf(start), t.termOf(by), t.termOf(high)))
			})
		}
		t.statements(s.Body.List)
		t.emit(inner.next)
		t.statement(s.Post, "")
	})
	t.emit(loop{head: head, body: body})
}

// counted repeats body, with the number of its iteration. A loop over memory is bounded: it is no
// longer for a thread that has failed than for one that has not.
func (t *translator) counted(trips value, bounded bool, body func(i value)) {
	inner, checks := t.innermost(), t.checks
	trips, i := t.settled(trips), t.mutable(t.integer(0))
	nodes := t.iteration(func() {
		body(i)
		t.emit(inner.next)
		t.line("%s++;", i.code)
	})
	finished := jump{fmt.Sprintf("%s >= %s", i.code, trips.code), inner.end}
	failed := jump{"!OK", inner.end}
	if bounded || trips.constant != nil && bitsOf(trips.constant) <= shortTrips {
		t.emit(loop{[]node{finished}, nodes, unrollHint(trips, nodes)})
		return
	}
	switch t.openLoops++; {
	case t.checks == checks || waits(nodes...):
		t.emit(failed, loop{head: []node{finished}, body: nodes})
	default:
		left, again := t.temporary(uint32Shape), t.newLabel()
		t.emit(loop{head: []node{finished, failed}, body: t.capture(func() {
			t.line("%s = %s - %s < %d ? (u32)(%[2]s - %[3]s) : %[4]d;", left.code, trips.code, i.code, shortTrips)
			t.emit(loop{head: []node{jump{left.code + "-- == 0", again}}, body: nodes}, again)
		})})
	}
}

// unrollHint asks to unroll a long, simple loop of known length. Compilers would do less, and a GPU
// with few threads then waits on each iteration's results.
func unrollHint(trips value, body []node) string {
	const longLoop, shortBody = 64, 200
	if trips.constant == nil || bitsOf(trips.constant) < longLoop || len(body) > shortBody || slices.ContainsFunc(body, isLoop) {
		return ""
	}
	return "UNROLL_8 "
}

// upTo says that i is a range loop's index.
func (t *translator) upTo(i, limit value) value {
	if i.term = nil; ordered(i.shape) {
		i.term = t.counter(t.exactly(0), t.exactly(1), t.termOf(limit))
	}
	return i
}

// tripsBetween counts the integers from low up to high.
func (t *translator) tripsBetween(low, high value) value {
	if low.constant != nil && high.constant != nil {
		if constant.Compare(low.constant, token.GEQ, high.constant) {
			return t.integer(0)
		}
		return t.literal(constant.BinaryOp(high.constant, token.SUB, low.constant), uint64Shape)
	}
	low, high = t.simple(low), t.simple(high)
	return computed(uint64Shape, "%s < %s ? %s", number(low), number(high), fmt.Sprintf("(u64)%s - (u64)%s : 0", number(high), number(low)))
}

func (t *translator) rangeStatement(s *ast.RangeStmt) {
	iterate := func(key, element value) {
		if s.Tok == token.ASSIGN {
			t.runCalls(s.Key, s.Value)
		}
		t.assign([]ast.Expr{s.Key, s.Value}, []value{key, element})
		t.statements(s.Body.List)
	}
	over := t.typeOf(s.X)
	t.runCalls(s.X)
	name, _ := s.Value.(*ast.Ident)
	wantsElements := s.Value != nil && (name == nil || name.Name != "_")
	switch {
	case over.kind == function:
		t.refuse("kernels cannot range over a function; range over an integer, an array or a slice")
	case over.isInteger():
		t.refuseHalf(over, token.RANGE)
		limit := t.settled(t.as(t.value(s.X), over))
		if isNamed(over.of, simtPath, "Few") {
			t.few(limit, t.innermost(), func(i value) { iterate(i, value{}) })
			break
		}
		t.counted(t.tripsBetween(t.zero(over), limit), false, func(i value) { iterate(t.upTo(t.convert(i, over), limit), value{}) })
	case over.kind != slice && !wantsElements:
		if over.kind == pointer {
			over = over.elem
		}
		t.counted(t.integer(over.length), true, func(i value) { iterate(t.upTo(i, t.integer(over.length)), value{}) })
	default:
		container := t.container(s.X)
		if over.kind != pointer {
			container = t.snapshot(container)
		}
		t.counted(t.length(container), true, func(i value) {
			var element value
			if wantsElements && over.kind == slice {
				element = t.pointee(container, " + "+i.code, "")
			} else if wantsElements {
				element = t.element(container, i.code)
			}
			iterate(t.upTo(i, t.length(container)), t.load(element))
		})
	}
}

// counterOf returns the variable of "for i := low; i < high; i += step", if only that changes it and
// high is invariant. step is nil for i++.
func (t *translator) counterOf(s *ast.ForStmt) (counter types.Object, step ast.Expr) {
	start, _ := s.Init.(*ast.AssignStmt)
	test, _ := s.Cond.(*ast.BinaryExpr)
	if start == nil || start.Tok != token.DEFINE || len(start.Lhs) != 1 || test == nil || test.Op != token.LSS {
		return nil, nil
	}
	counter = t.frame.Info.Defs[start.Lhs[0].(*ast.Ident)]
	isCounter := func(e ast.Expr) bool {
		name, ok := e.(*ast.Ident)
		return ok && t.frame.Info.Uses[name] == counter
	}
	rises := false
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		rises = post.Tok == token.INC && isCounter(post.X)
	case *ast.AssignStmt:
		rises, step = post.Tok == token.ADD_ASSIGN && isCounter(post.Lhs[0]), post.Rhs[0]
	}
	if !rises || !ordered(t.typeOf(start.Lhs[0])) || !isCounter(test.X) || t.changes(s.Body, counter) ||
		!t.invariant(test.Y, counter) || step != nil && !t.invariant(step, counter) {
		return nil, nil
	}
	return counter, step
}

// countedFor translates a loop with a counter if its trips are known at the start.
func (t *translator) countedFor(s *ast.ForStmt, counter types.Object, by ast.Expr) bool {
	from, to, typ := s.Init.(*ast.AssignStmt).Rhs[0], s.Cond.(*ast.BinaryExpr).Y, t.shapeOf(counter.Type())
	step := uint64(1)
	if by != nil { // a longer step could wrap round past the bound
		for _, e := range []ast.Expr{from, to, by} {
			if c := t.frame.Info.Types[e].Value; c == nil || typ.size < 4 || bitsOf(constant.ToInt(c)) >= 1<<30 {
				return false
			}
		}
		if step = bitsOf(t.as(t.value(by), typ).constant); step == 0 {
			return false
		}
	}
	low := t.settled(t.as(t.evaluate(from)[0], typ))
	high := t.settled(t.as(t.evaluate(to)[0], typ))
	trips := t.tripsBetween(low, high)
	if step > 1 {
		trips = t.literal(constant.MakeUint64((bitsOf(trips.constant)+step-1)/step), uint64Shape)
	}
	t.counted(trips, false, func(i value) {
		t.define(counter, computed(typ, "(%s)(%s + %s * %d)", scalarType(typ), low.code, i.code, step))
		t.bound(counter, t.counter(t.termOf(low), t.exactly(int64(step)), t.termOf(high)))
		t.statements(s.Body.List)
	})
	return true
}

// bound gives a loop's counter the range that it has in the body.
func (t *translator) bound(counter types.Object, within *term) {
	place := t.frame.variables[counter]
	place.term = within
	t.frame.variables[counter] = place
}

// invariant reports whether e always has the same value, and cannot fail.
func (t *translator) invariant(e ast.Expr, counter types.Object) bool {
	info := t.frame.Info
	if info.Types[e].Value != nil {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		_, own := t.frame.variables[info.Uses[e]]
		return own && info.Uses[e] != counter && !t.changes(t.frame.body, info.Uses[e])
	case *ast.SelectorExpr:
		selection := info.Selections[e]
		return selection != nil && !selection.Indirect() && t.invariant(e.X, counter)
	case *ast.BinaryExpr:
		return slices.Contains([]token.Token{token.ADD, token.SUB, token.MUL}, e.Op) && t.invariant(e.X, counter) && t.invariant(e.Y, counter)
	case *ast.CallExpr:
		if method, ok := info.Uses[functionName(e.Fun)].(*types.Func); ok && method.Signature().Recv() != nil && IsThread(method.Signature().Recv().Type()) {
			return len(e.Args) == 0 && t.invariant(ast.Unparen(e.Fun).(*ast.SelectorExpr).X, counter)
		}
		_, builtin := info.Uses[functionName(e.Fun)].(*types.Builtin)
		pure := info.Types[e.Fun].IsType() || builtin && slices.Contains([]string{"len", "min", "max"}, functionName(e.Fun).Name)
		return pure && !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool { return !t.invariant(arg, counter) })
	}
	return false
}
