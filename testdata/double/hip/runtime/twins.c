// The calls that differ from CUDA's only in name.
#include "runtime.h"

#define DRIVER_VERSION 0

#define cuMemAlloc_v2 hipMalloc
#define cuMemFree_v2 hipFree
#define cuMemHostAlloc hipHostMalloc
#define cuMemFreeHost hipHostFree
#define cuMemGetAddressRange_v2 hipMemGetAddressRange
#define cuPointerGetAttribute hipPointerGetAttribute
#define cuMemsetD8Async hipMemsetD8Async
#define cuMemcpyAsync copy_async
#include "../../cuda/driver/memory.c"

#define cuStreamCreate hipStreamCreateWithFlags
#define cuStreamDestroy_v2 hipStreamDestroy
#define cuStreamSynchronize hipStreamSynchronize
#define cuStreamWaitEvent hipStreamWaitEvent
#define cuEventCreate hipEventCreateWithFlags
#define cuEventDestroy_v2 hipEventDestroy
#define cuEventRecord hipEventRecord
#define cuEventQuery hipEventQuery
#define cuEventSynchronize hipEventSynchronize
#define cuEventElapsedTime hipEventElapsedTime
#include "../../cuda/driver/stream.c"

#define cuStreamBeginCapture_v2 hipStreamBeginCapture
#define cuStreamEndCapture hipStreamEndCapture
#define cuGraphInstantiateWithFlags hipGraphInstantiateWithFlags
#define cuGraphLaunch hipGraphLaunch
#define cuGraphDestroy hipGraphDestroy
#define cuGraphExecDestroy hipGraphExecDestroy
#include "../../cuda/driver/graph.c"

#include "../../cuda/driver/result.c"

static hipError_t check_kind(int kind) {
    enum { MEMCPY_DEFAULT = 4 };
    LOCK();
    REQUIRE(kind == MEMCPY_DEFAULT);
    return CUDA_SUCCESS;
}

hipError_t hipMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, int kind, struct queue *stream) {
    ENTER();
    TRY(check_kind(kind));
    return copy_async(to, from, size, stream);
}
