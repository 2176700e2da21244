package translate

import (
	"fmt"
	"strings"
)

// mathNames maps the functions of math and kernel to C's. The rest are translated from their source.
var mathNames = func() map[string]string {
	names := map[string]string{"Abs": "fabs", "Gamma": "tgamma", "Mod": "fmod", "RoundToEven": "rint"}
	for name := range strings.FieldsSeq(`Acos Acosh Asin Asinh Atan Atan2 Atanh Cbrt Ceil Copysign Cos Cosh Erf Erfc Exp Exp2
		Expm1 FMA Floor Hypot Log Log10 Log1p Log2 Pow Remainder Round Rsqrt Sin Sinh Sqrt Tan Tanh Trunc`) {
		names[name] = strings.ToLower(name)
	}
	return names
}()

// preludeNames maps functions of one argument to the prelude's.
var preludeNames = map[string]string{
	"math.Float32bits": "f32_bits", "math.Float32frombits": "f32_from",
	"math.Float64bits": "f64_bits", "math.Float64frombits": "f64_from",
	float16Path + ".Float32": "half_to_f32", float16Path + ".Fromfloat32": "half_from",
}

// intrinsic translates the library functions that a device has in hardware, or that use tables.
func (t *translator) intrinsic(c *closure, args []value) (results []value, ok bool) {
	if !c.home.Library() {
		return nil, false
	}
	path, name, signature := c.declared.Pkg().Path(), c.declared.Name(), c.declared.Signature()
	caller := t.frame
	t.frame = &frame{typeArgs: c.typeArgs}
	var result *shape
	if signature.Results().Len() > 0 && (path == KernelPath || path == "math" || path == "math/bits" || preludeNames[path+"."+name] != "") {
		result = t.shapeOf(signature.Results().At(0).Type())
	}
	t.frame = caller
	codes := func() (codes []string) {
		for _, arg := range args {
			codes = append(codes, t.as(arg, result).code)
		}
		return codes
	}
	switch {
	case (path == "math" || path == KernelPath) && mathNames[name] != "":
		results = []value{mathCall(mathNames[name], result, codes()...)}
	case path == "math" && name == "Sincos":
		results = []value{mathCall("sin", result, codes()...), mathCall("cos", result, codes()...)}
	case preludeNames[path+"."+name] != "":
		results = []value{computed(result, "%s(%s)", preludeNames[path+"."+name], args[0].code)}
	case path == "math/bits":
		if results = bitsFunction(name, result, args); results == nil {
			return nil, false
		}
	case path == KernelPath && strings.HasPrefix(name, "Atomic"):
		return []value{t.atomic(strings.TrimPrefix(name, "Atomic"), args)}, true
	case path == simtPath:
		return t.simtFunction(name, args), true
	case path == KernelPath:
		if results, ok = t.threadFunction(name, result, args); !ok {
			return nil, false
		}
	default:
		return nil, false
	}
	for i, v := range results {
		results[i] = t.snapshot(v)
	}
	return results, true
}

func bitsFunction(name string, result *shape, args []value) []value {
	x, width := args[0].code, args[0].shape.bits()
	word := max(width, 32)
	var code string
	switch strings.TrimRight(name, "123468") {
	case "Len":
		code = fmt.Sprintf("%d - clz%[1]d(%s)", word, x)
	case "OnesCount":
		code = fmt.Sprintf("ones%d(%s)", word, x)
	case "TrailingZeros":
		code = fmt.Sprintf("ones%d((u%d)(~%s & (%[3]s - 1)))", word, width, x)
	case "Reverse":
		code = fmt.Sprintf("reverse64(%s) >> %d", x, 64-width)
	case "Mul":
		return []value{computed(result, "high%d(%s, %s)", width, x, args[1].code), wrapped(result, "%s * %s", x, args[1].code)}
	default:
		return nil
	}
	return []value{computed(result, "(%s)(%s)", scalarType(result), code)}
}

func (t *translator) atomic(name string, args []value) value {
	p, at := t.snapshot(args[0]), t.position
	place := t.dereference(p, at)
	operands := []string{"&" + place.code}
	for _, arg := range args[1:] {
		operands = append(operands, t.as(arg, place.shape).code)
	}
	if name != "Load" {
		place.home.root().written = true
	}
	typ := scalarType(place.shape)
	if place.shape.kind == signed && (name == "Min" || name == "Max") {
		name += "Signed"
	}
	old := t.mutable(t.zero(place.shape))
	t.emit(line(func() string {
		where := map[space]string{global: "global", shared: "shared"}[place.home.root().space]
		return fmt.Sprintf("if (OK) %s = %s_%s_%s(%s);", old.code, where, typ, name, strings.Join(operands, ", "))
	}))
	t.atEnd = append(t.atEnd, func() {
		if t.position = at; place.home.root().space <= private {
			t.refuse("an atomic operation needs a buffer or shared memory; no other thread sees this variable, so assign to it")
		}
	})
	return old
}
