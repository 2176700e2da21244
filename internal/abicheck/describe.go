package abicheck

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
)

//go:embed describe.hpp
var describeSource string

// The classes of type that describe.hpp prints and Go has a match for.
const (
	void      = "void"
	integer   = "integer"
	float     = "float"
	pointer   = "pointer"
	function  = "function"
	aggregate = "aggregate"
)

// cType is the compiler's answer to a question.
type cType struct {
	Class  string
	Size   uintptr
	Number int64
	Parts  []cType // what a pointer points to, or a function's result and then its parameters
}

// question asks for a description of a type, and for the value of an integer expression.
type question struct {
	typeName, number string
	judge            func(cType)
}

// ask builds and runs one program that answers all the questions.
func (h *Headers) ask(questions []question) error {
	var source strings.Builder
	source.WriteString(describeSource + "int main() {\n")
	for _, q := range questions {
		fmt.Fprintf(&source, "abicheck::describe<%s>((long long)(%s)); puts(\"\");\n", q.typeName, q.number)
	}
	source.WriteString("}\n")

	dir, err := os.MkdirTemp("", "abicheck")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	program := filepath.Join(dir, "describe")
	if _, err := h.runCompiler(source.String(), "-o", program); err != nil {
		return err
	}
	text, err := output(exec.Command(program))
	if err != nil {
		return err
	}
	answers := json.NewDecoder(strings.NewReader(text))
	for _, q := range questions {
		var answer cType
		if err := answers.Decode(&answer); err != nil {
			return fmt.Errorf("describing %s: %w", q.typeName, err)
		}
		q.judge(answer)
	}
	return nil
}

func (c cType) String() string {
	if c.Class == pointer {
		return "pointer to " + c.Parts[0].String()
	}
	if c.Size == 0 {
		return c.Class
	}
	return fmt.Sprintf("%d-byte %s", c.Size, c.Class)
}

// matches reports whether the Go type can stand for this one. A uintptr stands for an integer or
// a pointer, and any Go pointer for a pointer to void.
func (c cType) matches(t reflect.Type) bool {
	if t.Size() != c.Size {
		return false
	}
	switch t.Kind() {
	case reflect.Uintptr:
		return c.Class == integer || c.Class == pointer
	case reflect.UnsafePointer:
		return c.Class == pointer
	case reflect.Pointer:
		return c.Class == pointer && (c.Parts[0].Class == void || c.Parts[0].matches(t.Elem()))
	case reflect.Float32, reflect.Float64:
		return c.Class == float
	case reflect.Struct, reflect.Array:
		return c.Class == aggregate
	}
	return c.Class == integer && isInteger(t)
}

func isInteger(t reflect.Type) bool {
	zero := reflect.Zero(t)
	return zero.CanInt() || zero.CanUint() || t.Kind() == reflect.Bool
}
