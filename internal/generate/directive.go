package generate

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/accel/accel/internal/translate"
)

const marker = "//accel:kernel"

// nearMarker also matches the usual slips, so that they are not taken for ordinary comments.
var nearMarker = regexp.MustCompile(`^//\s*accel:\s*\w+(\s+[\w=.+*]+)*\s*$|^//accel:`)

// kernel is a marked function.
type kernel struct {
	name     string
	launcher string
	combine  string // as written after reduce=
	constant string // a parameter's name
	group    [3]int
	fuse     bool
	position token.Position // of the directive
}

func refusal(at token.Position, format string, args ...any) error {
	return &translate.Error{Position: at, Text: fmt.Sprintf(format, args...)}
}

// kernelsIn returns a file's kernels, with their declarations.
func kernelsIn(fset *token.FileSet, file *ast.File) (kernels []*kernel, declarations []*ast.FuncDecl, err error) {
	above := map[*ast.CommentGroup]*ast.FuncDecl{}
	for _, d := range file.Decls {
		if f, ok := d.(*ast.FuncDecl); ok && f.Doc != nil {
			above[f.Doc] = f
		}
	}
	var failures []error
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if !nearMarker.MatchString(comment.Text) {
				continue
			}
			k, err := parseDirective(strings.Fields(comment.Text), fset.Position(comment.Pos()), above[group])
			if failures = append(failures, err); err == nil {
				kernels, declarations = append(kernels, k), append(declarations, above[group])
			}
		}
	}
	return kernels, declarations, errors.Join(failures...)
}

func parseDirective(words []string, at token.Position, f *ast.FuncDecl) (*kernel, error) {
	switch {
	case words[0] != marker:
		return nil, refusal(at, "this is not a directive; write %s, with no space", marker)
	case f == nil:
		return nil, refusal(at, "%s must stand directly above a function", marker)
	case f.Recv != nil:
		return nil, refusal(at, "a kernel cannot be a method; write a function that takes the receiver as a parameter")
	}
	k := &kernel{name: f.Name.Name, launcher: exported(f.Name.Name), position: at}
	for _, option := range words[1:] {
		switch key, value, _ := strings.Cut(option, "="); {
		case option == "fuse":
			k.fuse = true
		case key == "name" && token.IsIdentifier(value):
			k.launcher = value
		case key == "constant" && token.IsIdentifier(value):
			k.constant = value
		case key == "reduce" && isCombiner(value):
			k.combine = value
		case key == "group":
			if k.group = parseGroup(value); k.group[0] == 0 {
				return nil, refusal(at, "%s is not a group of 1 to 1024 threads; write it as group=256 or group=32x8", option)
			}
		default:
			return nil, refusal(at, "%q is not an option; there are reduce=function, group=32x8, constant=parameter, name=Launcher and fuse", option)
		}
	}
	switch results := f.Type.Results.NumFields(); {
	case k.combine == "" && results > 0:
		return nil, refusal(at, "%s has a result; write to a slice instead, or say how to combine the threads' results with reduce=function", k.name)
	case k.combine != "" && results != 1:
		return nil, refusal(at, "%s must return one value for %s to combine; use a struct for several", k.name, k.combine)
	case k.combine != "" && k.group[0] != 0:
		return nil, refusal(at, "a reduce kernel has no groups; remove group=")
	}
	return k, nil
}

func isCombiner(text string) bool {
	_, err := parser.ParseExpr(text)
	return text == "+" || text == "*" || err == nil && !strings.ContainsAny(text, "/\"'`")
}

// exported capitalises a name, or puts an X before one in a script that has no capitals.
func exported(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	if capital := unicode.ToUpper(first); unicode.IsUpper(capital) {
		return string(capital) + name[size:]
	}
	return "X" + name
}

func parseGroup(text string) [3]int {
	const largest = 1024
	group, sides := [3]int{1, 1, 1}, strings.Split(text, "x")
	for i, side := range sides {
		n, err := strconv.Atoi(side)
		if i >= len(group) || err != nil || n < 1 || n > largest {
			return [3]int{}
		}
		group[i] = n
	}
	if group[0]*group[1]*group[2] > largest {
		return [3]int{}
	}
	return group
}

func (k *kernel) combineStub() string { return "accelCombine" + k.launcher }
