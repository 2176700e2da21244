//go:build cuda || !(cpu || opencl || rocm || sycl || cnnl || ascend)

package cuda_test

import "testing"

func TestOurKernelStandsInForBLASInACommandList(t *testing.T) { on(t, quirky, withoutBLAS, noBLAS) }

func TestOurKernelTakesWhatBLASRefusesInACommandList(t *testing.T) { on(t, quirky, whenBLASRefuses) }
