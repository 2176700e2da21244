#include "driver.h"

CUresult result_of(status outcome) {
    static const CUresult results[STATUS_COUNT] = {
        [STATUS_INVALID_VALUE] = CUDA_ERROR_INVALID_VALUE,
        [STATUS_OUT_OF_MEMORY] = 2,
        [STATUS_INVALID_IMAGE] = 200,
        [STATUS_NO_CONTEXT] = 201,
        [STATUS_WRONG_ARCHITECTURE] = 209,
        [STATUS_INVALID_HANDLE] = 400,
        [STATUS_ILLEGAL_STATE] = 401,
        [STATUS_NOT_FOUND] = 500,
        [STATUS_NOT_READY] = 600,
        [STATUS_ILLEGAL_ADDRESS] = 700,
        [STATUS_OUT_OF_RESOURCES] = 701,
        [STATUS_CONTEXT_DESTROYED] = 709,
        [STATUS_TRAP] = 719,
        [STATUS_CAPTURE_FORBIDS] = 900,
        [STATUS_CAPTURE_INVALIDATED] = 901,
        [STATUS_CAPTURE_ISOLATION] = 905,
        [STATUS_CAPTURED_EVENT] = 907,
        [STATUS_CAPTURE_WRONG_THREAD] = 908,
    };
    return results[outcome];
}
