package engine

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/accel/accel/driver"
	"github.com/accel/accel/internal/codecache"
)

// Program is device code that has been loaded.
type Program struct {
	lease  *lease
	driver driver.Program
	image  []byte

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// Kernel is an entry point of a Program.
type Kernel struct {
	lease  *lease // the program's
	name   string
	driver driver.Kernel
	info   driver.KernelInfo
}

// withCompiler runs f as a call on a device that has native kernels.
func (h *Handle) withCompiler(f func(driver.Compiler) (*Program, error)) (p *Program, err error) {
	if !h.valid() {
		return nil, errNoHandle
	}
	err = h.d.do(h, nil, func() (err error) {
		compiler, ok := h.d.context.(driver.Compiler)
		if !ok {
			return driver.Errorf(driver.ErrUnsupported, "%s has no native kernels", h.d.Filter)
		}
		p, err = f(compiler)
		return err
	})
	return p, err
}

// Compile loads source's image from the disk cache, or compiles it.
func (h *Handle) Compile(source driver.Source) (*Program, error) {
	source.Text = strings.TrimPrefix(source.Text, "\uFEFF")
	if strings.ContainsRune(source.Text+source.Name+strings.Join(source.Options, ""), 0) {
		return nil, driver.ArgErrorf("source", "it holds a NUL byte; a file saved as UTF-16 must be saved as UTF-8")
	}
	return h.withCompiler(func(compiler driver.Compiler) (*Program, error) { return h.compile(compiler, source) })
}

// CompileOwn is Compile for the library's kernels, which can be written out in any language. It
// asks for the device's language and, if no installed compiler takes that and the device is
// [driver.Bilingual], for OpenCL C. The program is made from the last answer.
func (h *Handle) CompileOwn(source func(driver.Language) driver.Source) (*Program, error) {
	return h.withCompiler(func(compiler driver.Compiler) (p *Program, err error) {
		if h.family.surveying {
			return nil, ErrWouldCompile
		}
		if _, err = compiler.Target(); err == nil {
			p, err = h.compile(compiler, source(h.d.Info.Language))
		}
		both, ok := compiler.(driver.Bilingual)
		if !ok || driver.StatusOf(err) != driver.ErrUnsupported || both.OpenCLCompiler() == nil {
			return p, err
		}
		refusal := err
		if p, err = h.compile(both.OpenCLCompiler(), source(driver.OpenCLC)); driver.StatusOf(err) == driver.ErrUnsupported {
			return nil, driver.Errorf(driver.ErrUnsupported, "%s; and %s", driver.Detail(refusal), driver.Detail(err))
		}
		return p, err
	})
}

// CompilesOpenCL reports whether [Handle.CompileOwn] starts with OpenCL C, by choice or for want of a compiler.
func (h *Handle) CompilesOpenCL() bool {
	_, err := h.withCompiler(func(compiler driver.Compiler) (*Program, error) {
		_, err := compiler.Target()
		return nil, err
	})
	return h.d.Info.Language == driver.OpenCLC || driver.StatusOf(err) == driver.ErrUnsupported
}

func (h *Handle) compile(compiler driver.Compiler, source driver.Source) (*Program, error) {
	if source.Name == "" {
		source.Name = "source"
	}
	target, err := compiler.Target()
	if err != nil {
		return nil, err
	}
	key := codecache.NewKey(slices.Concat([]string{h.d.Backend, target, source.Name, source.Text}, source.Options))
	cached := selfContained(source)
	if cached {
		if image := codecache.Get(key); image != nil {
			if p, err := h.d.load(compiler, image); driver.StatusOf(err) != driver.ErrCompile {
				return p, err
			}
		}
	}
	h.Log().Debug("compiling", "device", h.d.Filter, "source", source.Name, "target", target)
	image, err := create(h.d, func() ([]byte, error) { return compiler.Compile(source) })
	if err != nil {
		return nil, err
	}
	p, err := h.d.load(compiler, image)
	if err == nil && cached {
		if err := codecache.Put(key, image); err != nil {
			h.Log().Warn("compiled code was not cached", "source", source.Name, "reason", err)
		}
	}
	return p, err
}

var (
	includeDirective = regexp.MustCompile(`(?s)(#|%:|\?\?=)(\s|\\\s|/\*.*?\*/)*(include|import|embed)|__has_include`)
	includeOption    = regexp.MustCompile(`(^|\s)--?(pre-)?include([^-]|$)`)
)

// selfContained reports whether source reads no other file, which could change under its key.
func selfContained(source driver.Source) bool {
	return !includeDirective.MatchString(source.Text) && !slices.ContainsFunc(source.Options, includeOption.MatchString)
}

// Load loads a precompiled image.
func (h *Handle) Load(image []byte) (*Program, error) {
	if len(image) == 0 {
		return nil, driver.ArgErrorf("image", "it is empty")
	}
	return h.withCompiler(func(compiler driver.Compiler) (*Program, error) { return h.d.load(compiler, slices.Clone(image)) })
}

func (d *instance) load(compiler driver.Compiler, image []byte) (*Program, error) {
	loaded, err := create(d, func() (driver.Program, error) { return compiler.Load(image) })
	if err != nil {
		return nil, err
	}
	return &Program{lease: d.adopt(&resource{destroy: loaded.Close}), driver: loaded, image: image, kernels: map[string]*Kernel{}}, nil
}

// Kernel looks an entry point up.
func (p *Program) Kernel(name string) (k *Kernel, err error) {
	if p == nil || p.lease == nil {
		return nil, driver.Annotate(driver.ArgErrorf("program", "it must come from Compile or Load"), "", "Program.Kernel")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	err = p.lease.d.do(nil, []use{{lease: p.lease, arg: "program"}}, func() error {
		if k = p.kernels[name]; k != nil {
			return nil
		}
		if name == "" || strings.ContainsRune(name, 0) {
			return driver.ArgErrorf("name", "%q cannot name a kernel", name)
		}
		found, err := create(p.lease.d, func() (driver.Kernel, error) { return p.driver.Kernel(name) })
		if err == nil {
			k = &Kernel{lease: p.lease, name: name, driver: found, info: found.Info()}
			p.kernels[name] = k
		}
		return err
	})
	return k, p.lease.annotate("Program.Kernel", err)
}

// Image returns a copy of what was loaded.
func (p *Program) Image() []byte {
	if p == nil {
		return nil
	}
	return slices.Clone(p.image)
}

// Close unloads the program once its launches have finished.
func (p *Program) Close() error {
	if p == nil || p.lease == nil {
		return nil
	}
	return p.lease.annotate("Program.Close", p.lease.end())
}

// Info returns the compiled kernel's limits.
func (k *Kernel) Info() driver.KernelInfo { return k.info }

type builtin[V any] struct {
	mu    sync.Mutex
	value *V
}

// Builtin returns something of the library's own, such as its compiled kernels. It is made once
// for each key, and kept while the device is open. A failure is not kept.
func Builtin[K comparable, V any](h *Handle, key K, build func() (*V, error)) (*V, error) {
	entry, ok := h.d.builtins.Load(key)
	if !ok {
		entry, _ = h.d.builtins.LoadOrStore(key, new(builtin[V]))
	}
	b := entry.(*builtin[V])
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.value == nil {
		value, err := build()
		if err != nil {
			return nil, err
		}
		b.value = value
	}
	return b.value, nil
}
