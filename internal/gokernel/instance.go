// Package gokernel launches what "accel gen" has made: translated code on devices, and compiled
// Go on the CPU. Package kernel/launch is its face towards generated files.
package gokernel

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/x448/float16"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/bounds"
)

// Kernel is a function marked //accel:kernel.
type Kernel struct {
	Name      string // of its launcher
	Group     [3]int // the one shape of group that it takes, if it has one
	Instances func() []*Instance

	once      sync.Once
	instances []*Instance
	found     cache[match]
}

func (k *Kernel) failedAt(site string) string { return k.Name + " failed at " + site }

// Instance is a kernel with its type arguments.
type Instance struct {
	For    reflect.Type // a function type whose parameters are the type arguments
	Layout string       // of the parameters and the result, when the code was generated
	Host   Host

	// The rest is what internal/translate says of the code.
	Code                                       string
	Sites                                      []string
	Bounds                                     []bounds.Step
	Proofs                                     []int
	ElementSizes, Alignments, Constant         []int
	Checks                                     uint64
	Provable                                   bool
	SeesGroups, Exact                          bool
	SharedBytes, SharedPerThread, PrivateBytes int
	Tile                                       int

	kernel  *Kernel
	refusal error
	loaded  cache[loaded]
	latest  latest
}

// cache is a short list that is read without a lock.
type cache[T any] struct{ list atomic.Pointer[[]T] }

func (c *cache[T]) all() []T {
	if list := c.list.Load(); list != nil {
		return *list
	}
	return nil
}

// add may lose an entry to a concurrent add, which then costs another search.
func (c *cache[T]) add(entry T, stale func(T) bool) {
	list := append(slices.DeleteFunc(slices.Clone(c.all()), stale), entry)
	c.list.Store(&list)
}

type match struct {
	key      reflect.Type
	instance *Instance
}

// Find returns the instance for a launcher's call, which key describes as
// func(type arguments) func(parameters) result. If there is none, launching the result says why.
func (k *Kernel) Find(key reflect.Type) *Instance {
	for _, m := range k.found.all() {
		if m.key == key {
			return m.instance
		}
	}
	instance := k.search(key)
	k.found.add(match{key, instance}, func(m match) bool { return m.key == key })
	return instance
}

func (k *Kernel) search(key reflect.Type) *Instance {
	k.once.Do(func() {
		k.instances = k.Instances()
		for _, in := range k.instances {
			in.kernel = k
		}
	})
	args := slices.Collect(key.Ins())
	i := slices.IndexFunc(k.instances, func(in *Instance) bool { return slices.Equal(slices.Collect(in.For.Ins()), args) })
	if i < 0 {
		i = slices.IndexFunc(k.instances, func(in *Instance) bool {
			return !in.Exact && slices.EqualFunc(slices.Collect(in.For.Ins()), args, standsFor)
		})
	}
	switch {
	case i < 0:
		return &Instance{kernel: k, refusal: driver.Errorf(driver.ErrUnsupported,
			"it was not generated for %v; launch it with those types in its own package, or name them there as in var _ = kernel[T], and run go generate", args)}
	case layoutOf(key.Out(0)) != k.instances[i].Layout:
		return &Instance{kernel: k, refusal: driver.Errorf(driver.ErrCompile, "the types of its parameters have changed; run go generate")}
	}
	return k.instances[i]
}

// standsFor reports whether code made for a predeclared type serves another of the same kind.
func standsFor(made, wanted reflect.Type) bool {
	return made == wanted || made.PkgPath() == "" && made.Name() != "" && made.Kind() == wanted.Kind() && wanted != reflect.TypeFor[float16.Float16]()
}

// layoutOf spells a type out as internal/translate does.
func layoutOf(t reflect.Type) string {
	var parts []string
	switch t.Kind() {
	case reflect.Slice:
		return "[]" + layoutOf(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), layoutOf(t.Elem()))
	case reflect.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Name+" "+layoutOf(field.Type))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case reflect.Func:
		for _, part := range slices.AppendSeq(slices.Collect(t.Ins()), t.Outs()) {
			parts = append(parts, layoutOf(part))
		}
		return strings.Join(parts, ", ")
	}
	if t == reflect.TypeFor[float16.Float16]() {
		return "float16"
	}
	return t.Kind().String()
}
