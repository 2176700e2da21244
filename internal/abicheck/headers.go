// Package abicheck compares a binding that uses no cgo with the vendor's real C headers. It is for
// tests, and needs the system's c++, since only templates can take a function's type apart.
package abicheck

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// Headers is a set of C headers that has been preprocessed.
type Headers struct {
	includes string   // the directives that include them
	flags    []string // for the compiler
	text     string
	words    map[string]bool // the identifiers in text
	macros   map[string]string
}

var (
	identifier      = regexp.MustCompile(`[A-Za-z_]\w*`)
	macroDefinition = regexp.MustCompile(`(?m)^#define (\w+) (.*)$`)
)

// ReadHeaders reads the named headers, in order. The flags, such as -I and -D, go to the compiler.
func ReadHeaders(flags []string, names ...string) (*Headers, error) {
	h := &Headers{flags: flags, words: map[string]bool{}, macros: map[string]string{}}
	for _, name := range names {
		h.includes += "#include <" + name + ">\n"
	}
	var err error
	if h.text, err = h.runCompiler("", "-E", "-P"); err != nil {
		return nil, err
	}
	for _, word := range identifier.FindAllString(h.text, -1) {
		h.words[word] = true
	}
	definitions, err := h.runCompiler("", "-E", "-dM")
	if err != nil {
		return nil, err
	}
	for _, match := range macroDefinition.FindAllStringSubmatch(definitions, -1) {
		h.macros[match[1]] = match[2]
	}
	return h, nil
}

// Macro returns the text of a macro without parameters, or "".
func (h *Headers) Macro(name string) string { return h.macros[name] }

// expand returns what each of the names becomes in a program that includes the headers.
func (h *Headers) expand(names []string) (map[string]string, error) {
	const separator = "@abicheck@"
	text, err := h.runCompiler(separator+strings.Join(names, separator), "-E", "-P")
	if err != nil {
		return nil, err
	}
	parts, expansions := strings.Split(text, separator)[1:], map[string]string{}
	for i, name := range names {
		expansions[name] = strings.TrimSpace(parts[i])
	}
	return expansions, nil
}

// Defines reports whether the headers mention an identifier or define it as a macro.
func (h *Headers) Defines(name string) bool { return h.words[name] || h.macros[name] != "" }

// enumerators lists the names in "typedef enum { ... } typeName;".
func (h *Headers) enumerators(typeName string) (names []string) {
	enum := regexp.MustCompile(`\benum\b[^{};]*\{([^{}]*)\}\s*` + regexp.QuoteMeta(typeName) + `\s*;`)
	if match := enum.FindStringSubmatch(h.text); match != nil {
		for item := range strings.SplitSeq(match[1], ",") {
			if name := identifier.FindString(item); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// runCompiler gives the compiler the headers followed by source.
func (h *Headers) runCompiler(source string, args ...string) (string, error) {
	command := exec.Command("c++", "-std=c++17", "-w")
	command.Args = append(append(append(command.Args, h.flags...), args...), "-xc++", "-")
	command.Stdin = strings.NewReader(h.includes + source)
	return output(command)
}

func output(command *exec.Cmd) (string, error) {
	var messages strings.Builder
	command.Stderr = &messages
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", command, err, &messages)
	}
	return string(text), nil
}
