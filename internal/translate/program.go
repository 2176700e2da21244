package translate

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// Import paths that the translator knows.
const (
	Module       = "github.com/accel/accel"
	KernelPath   = Module + "/kernel"
	simtPath     = Module + "/internal/simt"
	bfloat16Path = Module + "/bfloat16"
	float16Path  = "github.com/x448/float16"
)

// Standard lists the packages of Go's own library that a kernel can call.
var Standard = []string{"cmp", "math", "math/bits", "math/cmplx", "slices"}

// Package is a type-checked package with its syntax.
type Package struct {
	Types    *types.Package
	Info     *types.Info
	Files    []*ast.File
	Errors   []types.Error
	Standard bool // it comes with Go
}

// Library reports whether the package's functions keep their meaning from one version to the next.
func (p *Package) Library() bool {
	return p.Standard || slices.Contains([]string{KernelPath, simtPath, bfloat16Path, float16Path}, p.Types.Path())
}

// Program is a package and all that it imports.
type Program struct {
	Fset     *token.FileSet
	Packages map[*types.Package]*Package

	declarations map[types.Object]ast.Node
	indexed      map[*types.Package]bool
}

// Declaration returns the *ast.FuncDecl or *ast.TypeSpec of a package-level object or a method.
func (p *Program) Declaration(object types.Object) ast.Node {
	if p.indexed == nil {
		p.declarations, p.indexed = map[types.Object]ast.Node{}, map[*types.Package]bool{}
	}
	if home := p.Packages[object.Pkg()]; home != nil && !p.indexed[home.Types] {
		p.indexed[home.Types] = true
		for _, file := range home.Files {
			ast.Inspect(file, func(n ast.Node) bool {
				switch n := n.(type) {
				case *ast.FuncDecl:
					p.declarations[home.Info.Defs[n.Name]] = n
					return false
				case *ast.TypeSpec:
					p.declarations[home.Info.Defs[n.Name]] = n
				}
				return true
			})
		}
	}
	return p.declarations[object]
}

// TypeError returns the first error that Go's type checker found in a declaration, if any.
func (p *Program) TypeError(home *Package, declaration ast.Node) error {
	for _, e := range home.Errors {
		if declaration.Pos() <= e.Pos && e.Pos <= declaration.End() {
			return p.errorOf(e)
		}
	}
	// It reports a broken import or constant only where that is declared.
	for n := range ast.Preorder(declaration) {
		if name, ok := n.(*ast.Ident); ok && broken(home.Info.Uses[name]) {
			object := home.Info.Uses[name]
			for _, e := range p.Packages[object.Pkg()].Errors {
				if e.Pos >= object.Pos() && p.Fset.Position(e.Pos).Line == p.Fset.Position(object.Pos()).Line {
					return p.errorOf(e)
				}
			}
			return &Error{p.Fset.Position(name.Pos()), name.Name + " does not compile; fix what go vet reports"}
		}
	}
	return nil
}

func (p *Program) errorOf(e types.Error) error {
	return &Error{p.Fset.Position(e.Pos), strings.TrimSpace(e.Msg)}
}

func broken(object types.Object) bool {
	switch object := object.(type) {
	case *types.PkgName:
		return object.Imported().Scope().Len() == 0
	case *types.Const:
		return object.Val().Kind() == constant.Unknown
	case *types.TypeName:
		return object.Type().Underlying() == types.Typ[types.Invalid]
	}
	return false
}

// IsThread reports whether t is kernel.Thread.
func IsThread(t types.Type) bool { return isNamed(t, KernelPath, "Thread") }

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

func describe(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }

// Inlined reports whether the package holds code that has been translated.
func (p *Program) Inlined(home *Package) bool { return p.indexed[home.Types] }
