package clsource

import (
	"slices"
	"strconv"
	"strings"

	"github.com/accel/accel/driver"
)

// Space is the address space of a kernel's parameter.
type Space uint8

// The spaces.
const (
	UnknownSpace Space = iota
	Global             // __global or __constant
	Local
	Private // passed by value
)

// Param is a parameter as the kernel declares it.
type Param struct {
	Space Space
	Type  string // such as "float*" or "uint4"; empty when unknown
	Size  int    // of a struct or a typedef, if it has been measured
}

// Unsized reports whether p is a value whose size its type's name does not tell.
func (p Param) Unsized() bool {
	return p.Space == Private && p.Type != "" && sizeOf(p.Type) == 0 && !slices.Contains(opaqueTypes, p.Type)
}

// OwnKernel is an option that marks the library's kernels, whose arguments need no checking.
const OwnKernel = "-DACCEL_OWN_KERNEL"

// Signature is a kernel's parameters as a launch sees them.
type Signature struct {
	// Params are those that take an argument.
	Params []driver.Param
	// Local is the position of the __local pointer, which takes the launch's shared memory, or -1.
	Local int
}

// Position returns the kernel's own index for a launch's argument.
func (s *Signature) Position(arg int) int {
	if s.Local >= 0 && arg >= s.Local {
		return arg + 1
	}
	return arg
}

// NewSignature gives ErrUnsupported for a kernel that no launch could give its arguments.
func NewSignature(kernel string, declared []Param) (Signature, error) {
	s := Signature{Params: []driver.Param{}, Local: -1}
	for i, p := range declared {
		switch {
		case slices.Contains(opaqueTypes, p.Type):
			return s, driver.Errorf(driver.ErrUnsupported, "%s takes a %s, and only buffers and values can be passed", kernel, p.Type)
		case p.Space == Local && s.Local >= 0:
			return s, driver.Errorf(driver.ErrUnsupported, "%s takes several __local pointers, and Grid.Shared feeds one: divide that one in the kernel", kernel)
		case p.Space == Local:
			s.Local = i
		case p.Space == Global:
			s.Params = append(s.Params, driver.Param{Kind: driver.ParamBuffer})
		case p.Space == Private:
			s.Params = append(s.Params, driver.Param{Kind: driver.ParamValue, Size: max(sizeOf(p.Type), p.Size)})
		default:
			s.Params = append(s.Params, driver.Param{})
		}
	}
	return s, nil
}

// A runtime would follow an argument of these types as a pointer to its own object.
var opaqueTypes = []string{
	"sampler_t", "queue_t", "image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t",
	"image2d_depth_t", "image2d_array_depth_t", "image3d_t",
}

var (
	scalarSizes = map[string]int{
		"char": 1, "uchar": 1, "short": 2, "ushort": 2, "half": 2, "int": 4, "uint": 4, "float": 4, "long": 8, "ulong": 8, "double": 8,
	}
	// storedWidths is keyed by a vector's suffix.
	storedWidths = map[int]int{2: 2, 3: 4, 4: 4, 8: 8, 16: 16}
)

// sizeOf returns the size of a built-in type, and 0 for a struct or a typedef.
func sizeOf(typeName string) int {
	typeName = strings.Replace(typeName, "unsigned ", "u", 1)
	scalar := strings.TrimRight(typeName, "0123456789")
	if width, err := strconv.Atoi(typeName[len(scalar):]); err == nil {
		return scalarSizes[scalar] * storedWidths[width]
	}
	return scalarSizes[scalar]
}
