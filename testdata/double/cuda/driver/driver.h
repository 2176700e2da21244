// The CUDA driver API. The build defines DRIVER_VERSION, DEVICE_COUNT, DEVICE_MEMORY, IS_STUB and
// REPLACES_SIGNALS.
#pragma once

#include "../../common/context.h"

typedef int CUresult;
typedef unsigned long long CUdeviceptr;

enum {
    CUDA_SUCCESS = 0,
    CUDA_ERROR_INVALID_VALUE = 1,
    CUDA_ERROR_NOT_INITIALIZED = 3,
    CUDA_ERROR_STUB_LIBRARY = 34,
    CUDA_ERROR_NO_DEVICE = 100,
    CUDA_ERROR_INVALID_DEVICE = 101,
    CUDA_ERROR_INVALID_PTX = 218,
    CUDA_ERROR_UNSUPPORTED_PTX_VERSION = 222,
};

enum { ARCHITECTURE = 90 };

CUresult result_of(status);
CUresult check_initialized(void);

#define CHECK(status) TRY(result_of(status))
#define REQUIRE(condition) CHECK((condition) ? STATUS_OK : violation(STATUS_INVALID_VALUE, "%s is false", #condition))

// Each entry point starts with one of these, and holds the lock from there on.
#define ENTER_DRIVER() \
    ENTER();           \
    LOCK();            \
    TRY(check_initialized())

#define ENTER_CONTEXT()      \
    ENTER_DRIVER();          \
    struct context *context; \
    CHECK(context_usable(&context))

// A call that releases something does so on a lost device too, and then returns the fault.
#define ENTER_CONTEXT_TO_RELEASE() \
    ENTER_DRIVER();                \
    struct context *context;       \
    CHECK(context_current(&context))
