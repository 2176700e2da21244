package translate

import (
	"fmt"

	"github.com/accel/accel/internal/simt"
)

// simtFunction translates a function of package simt.
func (t *translator) simtFunction(name string, args []value) []value {
	switch name {
	case "HasWarps":
		return []value{computed(boolShape, "(LANES > 1)")}
	case "Special":
		return []value{computed(boolShape, "SPECIAL")}
	case "From":
		t.requirePlain(args[0].shape, "what a warp passes")
		v := t.mutable(args[0])
		t.line("SHUFFLE(%s, %s, %[2]s, idx, %s);", t.cType(v.shape, nil), v.code, t.simple(args[1]).code)
		return []value{v}
	case "Meet":
		t.cooperate(name)
		t.line("if (LANES > 1 && %s) BARRIER();", t.simple(args[1]).code)
		body := t.capture(func() { t.waitAt(verbatim{open: "BARRIER();", collective: true}) })
		t.emit(verbatim{open: "if (LANES == 1) {", body: body, close: "}"})
	case "Each":
		t.each(t.mutable(args[0]), t.snapshot(args[1]).code, t.snapshot(args[2]).code, t.snapshot(args[3]).code, t.snapshot(args[4]), args[5].function)
	}
	return nil
}

func (t *translator) each(x value, first, step, count string, few value, f *closure) {
	n := t.mutable(computed(uint32Shape, "(%s < %s ? %[1]s : %[2]s)", count, few.code)).code
	t.checked(never, fmt.Sprintf("ALL_INSIDE(%s, %s, %s, %s)", x.code, first, step, n), t.position, "index out of range")
	t.line("%s.p += %s;", x.code, first)
	t.emit(line(func() string {
		if x.refs.class.root().space == global {
			return "SETTLE(" + x.code + ".p);"
		}
		return ""
	}))
	own := target{next: t.newLabel(), end: t.newLabel()}
	t.few(few, own, func(i value) {
		element := t.addressOf(t.pointee(x, "", "1"))
		t.line("%s.p += %s;", x.code, step)
		t.emit(jump{fmt.Sprintf("!OK | (%s >= %s)", i.code, n), own.next})
		t.apply(f, i, element)
	})
	t.emit(own.end)
}

// few repeats body for a simt.Few, whose indexes into an array of the most need no checks.
func (t *translator) few(trips value, to target, body func(i value)) {
	valid := t.checked(never, fmt.Sprintf("%s <= %d", trips.code, simt.Most), t.position, "too many for a simt.Few")
	trips, counter := t.snapshot(computed(trips.shape, "(%s ? %s : 0)", valid, trips.code)), t.mutable(t.zero(trips.shape))
	nodes := t.iteration(func() {
		body(t.upTo(counter, t.integer(simt.Most)))
		t.emit(to.next)
		t.line("%s++;", counter.code)
	})
	t.emit(loop{[]node{jump{fmt.Sprintf("%s >= %s", counter.code, trips.code), to.end}}, nodes, "UNROLL "})
}
