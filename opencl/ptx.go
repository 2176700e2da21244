package opencl

import (
	"regexp"
	"strings"

	"github.com/accel/accel/internal/clsource"
)

var (
	ptxEntry   = regexp.MustCompile(`\.entry\s+([\w$]+)\s*\(([^)]*)\)`)
	ptxPointer = regexp.MustCompile(`\.(global|const|shared|samplerref|texref|surfref)\b`)

	// ptxParams is keyed by what ptxPointer finds. The runtime checks the sizes of values.
	ptxParams = map[string]clsource.Param{
		"":            {Space: clsource.Private},
		".global":     {Space: clsource.Global},
		".const":      {Space: clsource.Global},
		".shared":     {Space: clsource.Local},
		".samplerref": {Type: "sampler_t"},
		".texref":     {Type: "image2d_t"},
		".surfref":    {Type: "image2d_t"},
	}
)

// kernelsInPTX is declaredKernels for a binary that is NVIDIA's assembly text.
func kernelsInPTX(ptx []byte) map[string][]clsource.Param {
	kernels := map[string][]clsource.Param{}
	for _, entry := range ptxEntry.FindAllSubmatch(ptx, -1) {
		var params []clsource.Param
		for _, declaration := range strings.Split(string(entry[2]), ".param")[1:] {
			params = append(params, ptxParams[ptxPointer.FindString(declaration)])
		}
		kernels[string(entry[1])] = params
	}
	return kernels
}
