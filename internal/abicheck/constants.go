package abicheck

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
)

// ReadConstants returns the values of the constants in Go files, keyed by their C names. cNames
// maps Go names to C names, and must cover exactly the files' constants, so that none can be added
// and go unchecked. Each value must be written with literals alone.
func ReadConstants(cNames map[string]string, files ...string) (map[string]int64, error) {
	values, unused := map[string]int64{}, maps.Clone(cNames)
	var errs []error
	for _, file := range files {
		expressions, err := constantsIn(file)
		errs = append(errs, err)
		for name, expression := range expressions {
			cName, named := unused[name]
			delete(unused, name)
			value, isInteger := evaluate(expression)
			earlier, repeated := values[cName]
			switch {
			case !named:
				errs = append(errs, fmt.Errorf("%s: %s has been given no C name", file, name))
			case !isInteger:
				errs = append(errs, fmt.Errorf("%s: %s is not a literal integer", file, name))
			case repeated && earlier != value:
				errs = append(errs, fmt.Errorf("%s: %s differs from another constant for %s", file, name, cName))
			default:
				values[cName] = value
			}
		}
	}
	for name := range unused {
		errs = append(errs, fmt.Errorf("%s is not a constant of %v", name, files))
	}
	return values, errors.Join(errs...)
}

// constantsIn returns the source text of each constant's value, which is empty if it is implied.
func constantsIn(file string) (map[string]string, error) {
	syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	expressions := map[string]string{}
	for _, declaration := range syntax.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			for i, name := range spec.Names {
				expressions[name.Name] = ""
				if i < len(spec.Values) {
					expressions[name.Name] = types.ExprString(spec.Values[i])
				}
			}
		}
	}
	return expressions, nil
}

func evaluate(expression string) (value int64, ok bool) {
	result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, expression)
	if err != nil || result.Value == nil {
		return 0, false
	}
	return constant.Int64Val(constant.ToInt(result.Value))
}
