package generate

import (
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/accel/accel/internal/translate"
)

// plan is a kernel that has been translated.
type plan struct {
	*kernel
	declared, combiner *types.Func
	params             []*types.Var // after the thread
	typeArgs           [][]types.Type
	instances          []*translate.Result
}

func checkNames(r *root, k *kernel, launchers map[string]bool) error {
	wanted := []string{k.launcher}
	if k.combine != "" {
		wanted = append(wanted, k.launcher+"Into")
	}
	for _, name := range wanted {
		existing := r.Types.Scope().Lookup(name)
		if launchers[name] || reserved(name) || existing != nil && !isStub(r.program, existing) {
			return refusal(k.position, "the launcher of %s would be %s, which is taken; begin the kernel's name in lower case, or add name=Other", k.name, name)
		}
		launchers[name] = true
	}
	return nil
}

// reserved reports whether Go has its own meaning for a function's name.
func reserved(name string) bool {
	return name == "_" || name == "init" || name == "main" || types.Universe.Lookup(name) != nil
}

// isStub reports whether an object is one that withStubs has added, under a line directive.
func isStub(program *translate.Program, object types.Object) bool {
	return program.Fset.Position(object.Pos()) != program.Fset.PositionFor(object.Pos(), false)
}

func translateKernel(r *root, k *kernel) (*plan, error) {
	p, program := &plan{kernel: k}, r.program
	var ok bool
	if p.declared, ok = r.Types.Scope().Lookup(k.name).(*types.Func); !ok {
		return nil, refusal(k.position, "%s cannot be called; give the kernel a name of its own", k.name)
	}
	at := program.Fset.Position(p.declared.Pos())
	if err := program.TypeError(r.Package, program.Declaration(p.declared)); err != nil {
		return nil, err
	}
	params := slices.Collect(p.declared.Signature().Params().Variables())
	switch {
	case len(params) == 0 || !translate.IsThread(params[0].Type()):
		return nil, refusal(at, "a kernel's first parameter must be a kernel.Thread, as in func %s(t kernel.Thread, ...)", k.name)
	case p.declared.Signature().Variadic():
		return nil, refusal(at, "a kernel cannot be variadic; take a slice or an array")
	}
	p.params = params[1:]
	if k.combine != "" {
		p.combiner, _ = r.Types.Scope().Lookup(k.combineStub()).(*types.Func)
		if err, ok := errors.AsType[*translate.Error](program.TypeError(r.Package, program.Declaration(p.combiner))); ok {
			return nil, refusal(k.position, "reduce=%s must name a function that combines two of the kernel's results into one: %s", k.combine, err.Text)
		}
	}
	var err error
	if p.typeArgs, err = instancesOf(r, k, p.declared); err != nil {
		return nil, err
	}
	buffers := len(slices.DeleteFunc(slices.Clone(p.params), func(v *types.Var) bool { return elementOf(v) == nil }))
	steps := 0
	for _, args := range p.typeArgs {
		instance, err := program.Translate(translate.Kernel{Func: p.declared, Combine: p.combiner, TypeArgs: args, Fuse: k.fuse, Constant: k.constant})
		if err != nil {
			return nil, err
		}
		if p.instances = append(p.instances, instance); len(instance.Written) != buffers {
			return nil, refusal(at, "a kernel's type parameter cannot stand for a slice; write []T")
		}
		if steps += instance.Steps; steps > mostSteps {
			return nil, refusal(at, "the instances of %s take more than %d steps to translate; narrow its constraints", k.name, mostSteps)
		}
	}
	return p, nil
}

// elementOf returns nil unless the parameter takes a buffer.
func elementOf(param *types.Var) types.Type {
	if list, ok := param.Type().Underlying().(*types.Slice); ok {
		return list.Elem()
	}
	return nil
}

// typeParams returns a kernel's type parameters as they are declared, and as they are passed on.
func (p *plan) typeParams(name func(types.Object) string) (declared string, passed []string) {
	for param := range p.declared.Signature().TypeParams().TypeParams() {
		declared += param.Obj().Name() + " " + typeText(param.Constraint(), name) + ", "
		passed = append(passed, param.Obj().Name())
	}
	return bracketed(declared), passed
}

func bracketed(list ...string) string {
	if joined := strings.Join(list, ", "); joined != "" {
		return "[" + joined + "]"
	}
	return ""
}

func (p *plan) result() types.Type { return p.declared.Signature().Results().At(0).Type() }

// valuesType is the struct in which the parameters that are not buffers travel.
func (p *plan) valuesType(name func(types.Object) string) string {
	var fields []string
	for i, param := range p.params {
		if elementOf(param) == nil {
			fields = append(fields, fmt.Sprint("p", i, " ", typeText(param.Type(), name)))
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}
