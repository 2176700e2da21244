package translate

import (
	"fmt"
	"go/types"
	"strings"

	"github.com/accel/accel/internal/bounds"
)

// kernel translates the entry point. Its first parameter holds the prelude's header, the offset
// and length of each buffer, and then the values. The report and the buffers' allocations follow.
func (t *translator) kernel(k Kernel) {
	entry := t.instance(k.Func, k.Func.Signature().TypeParams(), k.TypeArgs)
	t.bodyOf(k.Func)
	t.frame.typeArgs = entry.typeArgs
	args, values := t.parameters(k.Func, k.Constant)
	written := t.buffers
	t.Layout = t.layoutOfSignature(k.Func.Signature())
	if k.Combine != nil {
		t.mapAndReduce(entry, t.instance(k.Combine, k.Combine.Signature().TypeParams(), k.TypeArgs), args)
	} else {
		end := t.newLabel()
		t.jumpUnless("IN_GRID", end)
		t.apply(entry, args...)
		t.emit(end)
	}
	for _, buffer := range written {
		t.Written = append(t.Written, buffer.root().written)
	}
	t.checkEscapes()
	for _, check := range t.atEnd {
		check()
	}
	t.Code = t.assemble(values)
}

func (t *translator) parameters(declared *types.Func, constant string) (args []value, values *shape) {
	var fields []*shape
	var end int64
	for i := range declared.Signature().Params().Len() {
		param := declared.Signature().Params().At(i)
		t.moveTo(param.Pos())
		switch s := t.shapeOf(param.Type()); {
		case i == 0:
			args = append(args, t.zero(s))
		case s.kind == slice:
			args = append(args, t.buffer(s))
		default:
			t.requirePlain(s, "a kernel's parameter that is not a slice")
			if s.size == 0 {
				args = append(args, t.zero(s))
			} else {
				v := computed(s, "args.values.m%d", len(fields))
				if constant != "" && param.Name() == constant {
					v = t.compiledIn(v, roundUp(end, s.align))
				}
				v.known = t.parameter(s, roundUp(end, s.align))
				args = append(args, v)
			}
			if fields, end = append(fields, s), roundUp(end, s.align)+s.size; end > maxValueBytes {
				t.refuse("the kernel's values take more than %d bytes; pass large ones in a buffer", maxValueBytes)
			}
		}
	}
	if constant != "" && len(t.Constant) == 0 {
		t.moveTo(declared.Pos())
		t.refuse("constant=%s must name a parameter that is a number, or an array or struct of numbers", constant)
	}
	return args, structOf(fields...)
}

// compiledIn returns a copy of a parameter, which a variant may have as a constant.
func (t *translator) compiledIn(v value, offset int64) value {
	if v.shape.size > maxConstantBytes {
		t.refuse("a constant parameter takes at most %d bytes; keep only what selects code in it", maxConstantBytes)
	}
	t.Constant = bytesOf(v.shape, offset)
	v = t.mutable(v)
	t.line("COMPILE_IN(%s, %s);", t.cType(v.shape, nil), v.code)
	return t.snapshot(v)
}

// bytesOf returns the offsets of a value's bytes. Padding is left out, since Go leaves anything in it.
func bytesOf(s *shape, offset int64) (offsets []int64) {
	switch s.kind {
	case structure:
		var at int64
		for _, field := range s.fields {
			at = roundUp(at, field.align)
			offsets = append(offsets, bytesOf(field, offset+at)...)
			at += field.size
		}
	case array:
		for at := int64(0); at < s.size; at += s.elem.size {
			offsets = append(offsets, bytesOf(s.elem, offset+at)...)
		}
	default:
		for at := range s.size {
			offsets = append(offsets, offset+at)
		}
	}
	return offsets
}

// buffer returns the slice that the next buffer argument is.
func (t *translator) buffer(s *shape) value {
	if t.requirePlain(s.elem, "a buffer's element"); s.elem.size == 0 {
		t.refuse("a buffer's element cannot be empty, and %s is; pass a length instead", describe(s.elem.of))
	}
	v, home := t.temporary(s), &class{space: global, stride: s.elem.size}
	t.flow(v.refs, refsTo(home, nil))
	t.line("BIND(%s, %s, %d);", v.code, t.cType(s.elem, nil), len(t.buffers))
	v.term = t.input(bounds.Length, int64(len(t.buffers)), 0)
	t.buffers, t.ElementSizes, t.Alignments = append(t.buffers, home), append(t.ElementSizes, s.elem.size), append(t.Alignments, widest(s.elem))
	return v
}

func (t *translator) assemble(values *shape) string {
	body := render(t.nodes)
	if strings.Contains(body, vote) {
		t.shared, t.zeroing = append(t.shared, "BALLOTS();"), append(t.zeroing, "BEGIN_VOTES();")
		t.SharedBytes += ballotBytes
	}
	if t.mayLoopOnZeros() {
		t.shared, t.zeroing = append(t.shared, "ALARM();"), append(t.zeroing, "BEGIN_ALARM();")
		t.SharedBytes += 16
	}
	var top strings.Builder
	for _, declaration := range t.shared {
		fmt.Fprintf(&top, "\t%s\n", declaration)
	}
	t.declarations(&top)
	top.WriteString("\tBEGIN();\n")
	if waits(t.nodes...) {
		top.WriteString("\tBEGIN_GROUP();\n")
	}
	if len(t.zeroing) > 0 {
		fmt.Fprintf(&top, "\t%s BARRIER();\n", strings.Join(t.zeroing, " "))
	}
	members, params := "header launch; ", "arguments args REPORT"
	if len(t.buffers) > 0 {
		members += fmt.Sprintf("span spans[%d]; ", len(t.buffers))
	}
	if values.size > 0 {
		members += t.cType(values, nil) + " values; "
	}
	for i := range t.buffers {
		params += fmt.Sprint(", BUFFER b", i)
	}
	return fmt.Sprintf("%stypedef struct { %s} arguments;\nKERNEL run(%s) {\n%s%s\tEND();\n}\n", &t.typedefs, members, params, &top, body)
}

// declarations writes the variables of each type on a line.
func (t *translator) declarations(out *strings.Builder) {
	var order []string
	names := map[string][]string{}
	for _, v := range t.variables {
		var typ string
		name := v.name
		if v.address {
			typ, name = strings.TrimSuffix(t.accessType(v.shape, v.refs), " *"), "*"+name
		} else {
			typ = t.cType(v.shape, v.refs)
		}
		if v.zeroed {
			name += " = {0}"
		}
		if names[typ] == nil {
			order = append(order, typ)
		}
		names[typ] = append(names[typ], name)
	}
	for _, typ := range order {
		fmt.Fprintf(out, "\t%s %s;\n", typ, strings.Join(names[typ], ", "))
	}
}
