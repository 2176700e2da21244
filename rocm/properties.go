package rocm

import "github.com/accel/accel/internal/dl"

// properties6 is what hipGetDevicePropertiesR0600 fills, from HIP 6 on.
type properties6 struct {
	name                [256]byte
	_                   [32]byte
	totalGlobalMem      uint64
	sharedMemPerBlock   uint64
	_                   int32
	warpSize            int32
	_                   uint64
	maxThreadsPerBlock  int32
	maxThreadsDim       [3]int32
	maxGridSize         [3]int32
	_                   [40]byte
	multiProcessorCount int32
	_                   [768]byte
	gcnArchName         [256]byte
	_                   [56]byte
}

// properties5 is what hipGetDeviceProperties fills, in every release.
type properties5 struct {
	name                [256]byte
	totalGlobalMem      uint64
	sharedMemPerBlock   uint64
	_                   int32
	warpSize            int32
	maxThreadsPerBlock  int32
	maxThreadsDim       [3]int32
	maxGridSize         [3]int32
	_                   [28]byte
	multiProcessorCount int32
	_                   [56]byte
	gcnArchName         [256]byte
	_                   [140]byte
}

// readProperties chooses the layout by the symbol, and gives the result in the newer one.
func readProperties(ordinal int32) (*properties6, error) {
	if hip.GetDevicePropertiesR0600 != nil {
		p := new(properties6)
		return p, runtimeErr("GetDevicePropertiesR0600", hip.GetDevicePropertiesR0600(p, ordinal))
	}
	old := new(properties5)
	err := runtimeErr("GetDeviceProperties", hip.GetDeviceProperties(old, ordinal))
	return &properties6{
		name: old.name, totalGlobalMem: old.totalGlobalMem, sharedMemPerBlock: old.sharedMemPerBlock, warpSize: old.warpSize,
		maxThreadsPerBlock: old.maxThreadsPerBlock, maxThreadsDim: old.maxThreadsDim, maxGridSize: old.maxGridSize,
		multiProcessorCount: old.multiProcessorCount, gcnArchName: old.gcnArchName,
	}, err
}

func (p *properties6) target() targetID { return targetID(dl.GoString(p.gcnArchName[:])) }
