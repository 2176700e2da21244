package sycl

import (
	"encoding/binary"
	"fmt"

	"github.com/accel/accel/internal/clsource"
	"github.com/accel/accel/internal/dl"
)

const (
	opEntryPoint         = 15
	opTypeInt            = 21
	opTypeFloat          = 22
	opTypeVector         = 23
	opTypeImage          = 25
	opTypeSampler        = 26
	opTypePointer        = 32
	opFunction           = 54
	opFunctionParameter  = 55
	opTypeUntypedPointer = 4417

	storageWorkgroup = 4
	storageFunction  = 7
)

var (
	integerNames = map[uint32]string{8: "char", 16: "short", 32: "int", 64: "long"}
	floatNames   = map[uint32]string{16: "half", 32: "float", 64: "double"}
)

// declarationsOfSPIRV reads the kernels' parameters from a module, or gives ErrCompile.
func declarationsOfSPIRV(module []byte) (declarations, error) {
	if err := clsource.CheckSPIRV(module); err != nil {
		return nil, err
	}
	const headerSize = 20
	var (
		declared = declarations{}
		entries  = map[uint32]string{}         // by function
		types    = map[uint32]clsource.Param{} // by type
		kernel   string                        // being read; empty inside other functions
	)
	for rest := module[headerSize:]; len(rest) > 0; {
		first := binary.LittleEndian.Uint32(rest)
		operands := rest[4 : 4*(first>>16)]
		rest = rest[4+len(operands):]
		operand := func(i int) uint32 {
			if 4*i >= len(operands) {
				return 0
			}
			return binary.LittleEndian.Uint32(operands[4*i:])
		}
		value := func(typeName string) { types[operand(0)] = clsource.Param{Space: clsource.Private, Type: typeName} }
		switch first & 0xffff {
		case opEntryPoint:
			name := dl.GoString(operands[min(8, len(operands)):])
			entries[operand(1)], declared[name] = name, nil
		case opTypeInt:
			value(integerNames[operand(1)])
		case opTypeFloat:
			value(floatNames[operand(1)])
		case opTypeVector:
			value(fmt.Sprint(types[operand(1)].Type, operand(2)))
		case opTypeImage:
			value("image2d_t") // one kind stands for all, since none can be passed
		case opTypeSampler:
			value("sampler_t")
		case opTypePointer, opTypeUntypedPointer:
			types[operand(0)] = clsource.Param{Space: spaceOf(operand(1))}
		case opFunction:
			kernel = entries[operand(1)]
		case opFunctionParameter:
			param, known := types[operand(0)]
			if !known {
				param.Space = clsource.Private
			}
			if kernel != "" {
				declared[kernel] = append(declared[kernel], param)
			}
		}
	}
	return declared, nil
}

func spaceOf(storageClass uint32) clsource.Space {
	switch storageClass {
	case storageWorkgroup:
		return clsource.Local
	case storageFunction: // a struct that is passed by value
		return clsource.Private
	}
	return clsource.Global
}
