#include "../../common/memory.h"

#include "driver.h"

enum { HOST_ALLOC_FLAGS = 1 | 2 | 4, POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9 };

static const uint64_t MAX_PINNED_ALLOCATION = UINT64_C(64) << 30;

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
    ENTER_CONTEXT();
    return result_of(memory_allocate(context, KIND_ALLOCATION, size, DEVICE_MEMORY, (void **)address));
}

// The 32-bit interface, which cannot use a context of the 64-bit one.
CUresult cuMemAlloc(unsigned *address, unsigned size) {
    ENTER_DRIVER();
    *address = 0;
    return result_of(violation(STATUS_NO_CONTEXT, "this is the 32-bit interface, asked for %u bytes", size));
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    ENTER_CONTEXT_TO_RELEASE();
    if (address) CHECK(memory_free(context, KIND_ALLOCATION, (void *)address));
    return result_of(context->fault);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
    ENTER_CONTEXT();
    REQUIRE(!(flags & ~HOST_ALLOC_FLAGS));
    return result_of(memory_allocate(context, KIND_HOST_ALLOCATION, size, MAX_PINNED_ALLOCATION, address));
}

CUresult cuMemFreeHost(void *address) {
    ENTER_CONTEXT_TO_RELEASE();
    if (address) CHECK(memory_free(context, KIND_HOST_ALLOCATION, address));
    return result_of(context->fault);
}

// The two queries are how a caller vets an address, so a bad one is no violation.

CUresult cuMemGetAddressRange_v2(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    ENTER_CONTEXT();
    const struct allocation *found = memory_at((void *)address);
    if (!found) return result_of(STATUS_NOT_FOUND);
    if (base) *base = (CUdeviceptr)found->base;
    if (size) *size = found->size;
    return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void *value, int attribute, CUdeviceptr address) {
    ENTER_CONTEXT();
    REQUIRE(attribute == POINTER_ATTRIBUTE_DEVICE_ORDINAL);
    const struct allocation *found = memory_at((void *)address);
    if (!found) return CUDA_ERROR_INVALID_VALUE;
    *(int *)value = (int)(found->object.context->device - devices);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t size, struct queue *stream) {
    ENTER_CONTEXT();
    CHECK(queue_resolve(context, &stream));
    return result_of(memory_fill(stream, (void *)to, value, size));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, struct queue *stream) {
    ENTER_CONTEXT();
    CHECK(queue_resolve(context, &stream));
    return result_of(memory_copy(stream, (void *)to, (void *)from, size));
}
