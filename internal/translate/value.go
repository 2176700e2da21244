package translate

import (
	"fmt"
	"go/constant"
	"go/token"
	"strings"
)

// value is the result of an expression. Its code has no effects, and is read when it is used.
type value struct {
	code  string
	shape *shape // nil for an untyped nil
	refs  *refs

	home  *class // set if it is addressable
	guard string // if set, code may be read only while this holds

	known
	constant constant.Value
	factors  []string // of a product that may be fused
	function *closure
}

// variable is a C variable. All are declared at the top of the kernel.
type variable struct {
	name     string
	shape    *shape
	refs     *refs
	zeroed   bool   // by its declaration
	address  bool   // it is a bare C pointer to shape
	source   string // its name in Go, if it has one
	home     *class // what a pointer to it refers to, if it is addressable
	position token.Pos
	// A loop's own variable is renewed in the loop, and yet carries its value round it.
	renewedIn, livesIn *loopScope
}

// addressPrefix starts the name of a bare C pointer to its shape.
const addressPrefix = "p"

func computed(s *shape, format string, args ...any) value {
	return value{code: fmt.Sprintf(format, args...), shape: s}
}

func (t *translator) newVariable(prefix string, s *shape, r *refs) *variable {
	const inRegisters = 32
	if prefix != addressPrefix && s.size > inRegisters {
		if t.PrivateBytes += s.size; t.PrivateBytes > maxPrivateBytes {
			t.refuse("a thread's arrays and structs take more than %d bytes, copies included; use a buffer or kernel.Shared, and pass pointers", maxPrivateBytes)
		}
	}
	t.names++
	v := &variable{name: fmt.Sprint(prefix, t.names), address: prefix == addressPrefix, shape: s, refs: r, position: t.position, renewedIn: t.loop, livesIn: t.loop}
	t.variables = append(t.variables, v)
	return v
}

// temporary returns a variable that has no value yet.
func (t *translator) temporary(s *shape) value {
	v := t.newVariable("t", s, t.newRefs(s))
	return value{code: v.name, shape: s, refs: v.refs}
}

// declare returns an addressable variable that has no value yet.
func (t *translator) declare(source string, s *shape) (value, *variable) {
	v := t.newVariable(cName(source), s, t.newRefs(s))
	v.source, v.home = source, &class{space: private}
	return value{code: v.name, shape: s, refs: v.refs, home: v.home}, v
}

// cName keeps what it can of a Go name. The number that follows makes it unique, and no keyword.
func cName(source string) string {
	const longest = 64
	letters := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return -1
	}, source)
	return "v" + letters[:min(len(letters), longest)] + "_"
}

func (t *translator) zero(s *shape) value {
	if s.isScalar() {
		return t.literal(constant.MakeInt64(0), s)
	}
	v := t.newVariable("z", s, t.newRefs(s))
	v.zeroed = true
	return value{code: v.name, shape: s, refs: v.refs}
}

// longCode is the length past which an expression gets a variable, since C compilers limit nesting.
const longCode = 200

// load reads a place.
func (t *translator) load(v value) value {
	switch {
	case v.function != nil || v.shape == nil:
	case v.guard == "1":
		return t.copyOf(v)
	case v.guard != "" && v.shape.size > 0:
		loaded := t.mutable(t.zero(v.shape))
		t.flow(loaded.refs, v.refs)
		t.line("if (%s) %s = %s;", v.guard, loaded.code, v.code)
		return loaded
	case len(v.code) > longCode:
		return t.copyOf(v)
	}
	v.home, v.guard = nil, ""
	return v
}

func (t *translator) copyOf(v value) value {
	held := t.temporary(v.shape)
	v.guard = ""
	t.store(held, v)
	held.known = t.lasting(v)
	return held
}

// snapshot returns a variable of its own that holds what v holds now.
func (t *translator) snapshot(v value) value {
	if v.function != nil || v.shape == nil {
		return v
	}
	return t.copyOf(t.load(v))
}

// mutable is snapshot for a variable that will be assigned to.
func (t *translator) mutable(v value) value {
	v = t.snapshot(v)
	v.known = known{}
	return v
}

// settled is snapshot for a value that is only read, so that a constant can stay one.
func (t *translator) settled(v value) value {
	if v.constant != nil {
		return v
	}
	return t.snapshot(v)
}

// simple returns v as code that is cheap to repeat.
func (t *translator) simple(v value) value {
	if v = t.load(v); v.constant != nil || token.IsIdentifier(v.code) {
		return v
	}
	return t.copyOf(v)
}

// as gives a constant or nil the type that its use implies.
func (t *translator) as(v value, s *shape) value {
	switch {
	case v.shape == nil && s.kind == function:
		t.refuse("a function in a kernel cannot be nil; pass one that does nothing")
	case v.shape == nil:
		return t.zero(s)
	case v.constant != nil:
		return t.literal(v.constant, s)
	}
	return v
}

func (t *translator) store(place, v value) {
	if place.shape.kind == function {
		t.refuse("a kernel binds a function once, where it is declared; choose between calls with if or switch")
	}
	if v = t.as(v, place.shape); v.guard != "" {
		v = t.load(v)
	}
	t.flow(place.refs, v.refs)
	switch {
	case place.shape.size == 0, place.code == v.code:
	case place.guard != "":
		place.home.root().written = true
		t.emit(line(func() string {
			allowed := "OK" // a guard that fails has been checked
			if place.home.root().space == private {
				allowed = place.guard // so that an array can stay in registers
			}
			return fmt.Sprintf("if (%s) %s = %s;", allowed, place.code, v.code)
		}))
	default:
		t.line("%s = %s;", place.code, v.code)
	}
}

// field selects from a struct, and keeps a place a place.
func (t *translator) field(v value, i int) value {
	field := t.part(v, v.shape.fields[i], v.refs.part(i), fmt.Sprint(".m", i))
	if i < len(v.fields) {
		field.known = v.fields[i]
	}
	return field
}

func (t *translator) element(v value, index string) value {
	return t.part(v, v.shape.elem, v.refs.part(0), ".e["+index+"]")
}

func (t *translator) part(whole value, s *shape, r *refs, suffix string) value {
	if s.size == 0 || whole.shape.size == 0 { // C has no such member
		absent, v := t.declare("empty", s)
		v.zeroed, v.renewedIn = true, nil
		return absent
	}
	return value{code: whole.code + suffix, shape: s, refs: r, home: whole.home, guard: whole.guard}
}

// pointee returns the place at an offset from a pointer or a slice. Later assignments do not move it.
func (t *translator) pointee(ref value, offset, guard string) value {
	address := t.newVariable(addressPrefix, ref.shape.elem, ref.refs)
	t.emit(line(func() string {
		return fmt.Sprintf("%s = (%s)(%s.p%s);", address.name, t.accessType(ref.shape.elem, ref.refs), ref.code, offset)
	}))
	return value{code: address.name + "->v", shape: ref.shape.elem, refs: ref.refs.part(0), home: ref.refs.class, guard: guard}
}

// reference makes a pointer or a slice that starts at a place. Its length is zero where the place
// may not be read, and that is also how a pointer is nil.
func (t *translator) reference(s *shape, first value, length string) value {
	ref := t.temporary(s)
	t.flow(ref.refs, refsTo(first.home, first.refs))
	if ref.nonNil = first.guard == "" || first.guard == "1"; !ref.nonNil {
		length = fmt.Sprintf("%s ? %s : 0", first.guard, length)
	}
	t.line("%[1]s.p = &%[2]s; %[1]s.len = %[1]s.cap = %[3]s;", ref.code, first.code, length)
	return ref
}
