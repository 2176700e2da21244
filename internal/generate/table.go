package generate

import (
	"fmt"
	"go/types"
	"strings"
)

func (w *writer) writeTable(p *plan, table, host string) {
	out := &w.tables
	fmt.Fprintf(out, "\nvar %s = %s.Kernel{Name: %q, ", table, w.launch, p.launcher)
	if p.group[0] != 0 {
		fmt.Fprintf(out, "Group: %#v, ", p.group)
	}
	fmt.Fprintf(out, "Instances: func() []*%s.Instance {\n", w.launch)
	for i, in := range p.instances {
		var originals, copies []string
		for _, arg := range p.typeArgs[i] {
			originals, copies = append(originals, typeText(arg, w.original)), append(copies, typeText(arg, w.nameOf))
		}
		if i == 0 { // so that linters see that they are used
			fmt.Fprintf(out, "_ = %s%s\n%s", p.name, bracketed(originals...), w.combinerUse(p, originals))
			fmt.Fprintf(out, "return []*%s.Instance{", w.launch)
		}
		runner := "Each(" + host + bracketed(copies...) + ")"
		if in.Cooperates {
			runner = "Together(" + host + bracketed(copies...) + ")"
		} else if p.combiner != nil {
			runner = "Reducing(" + host + bracketed(copies...) + ", " + w.nameOf(p.combiner) + bracketed(copies...) + ")"
		}
		fmt.Fprintf(out, "{\nFor: %s.For[func(%s)](), Host: %[1]s.%[3]s,\nLayout: %q,\n", w.launch, strings.Join(originals, ", "), runner, in.Layout)
		list := func(numbers []int64) string {
			return strings.Replace(fmt.Sprintf("%#v", append([]int64{}, numbers...)), "int64", "int", 1)
		}
		fmt.Fprintf(out, "ElementSizes: %s, Alignments: %s, SeesGroups: %t, Exact: %t,\nSharedBytes: %d, SharedPerThread: %d, PrivateBytes: %d, Tile: %d,\n",
			list(in.ElementSizes), list(in.Alignments), in.SeesGroups, in.Exact, in.SharedBytes, in.SharedPerThread, in.PrivateBytes, in.Tile)
		if p.constant != "" {
			fmt.Fprintf(out, "Constant: %s,\n", list(in.Constant))
		}
		steps := strings.NewReplacer("[", "{", "] ", "}, ", "]", "}", " ", ", ").Replace(fmt.Sprint(in.Bounds))
		fmt.Fprintf(out, "Provable: %t, Checks: %#x, Proofs: %s, Bounds: []%s.Step%s,\n", in.Provable, in.Checks, list(in.Proofs), w.launch, steps)
		fmt.Fprintf(out, "Sites: %#v,\nCode: `\n%s`,\n}, ", append([]string{}, in.Sites...), in.Code)
	}
	out.WriteString("}\n}}\n")
}

// combinerUse is a statement that mentions the function after reduce=, if that is the package's own.
func (w *writer) combinerUse(p *plan, typeArgs []string) string {
	if _, own := w.root.Types.Scope().Lookup(p.combine).(*types.Func); !own {
		return ""
	}
	instance := p.declared.Signature()
	if len(typeArgs) > 0 {
		instantiated, _ := types.Instantiate(nil, instance, p.typeArgs[0], false) // only validation fails
		instance = instantiated.(*types.Signature)
	}
	return fmt.Sprintf("var _ func(_, _ %s) %[1]s = %s\n", typeText(instance.Results().At(0).Type(), w.original), p.combine)
}
