// Modules, their functions and launches.
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../common/launch.h"
#include "../ptx.h"
#include "driver.h"

enum { JIT_ERROR_LOG_BUFFER = 5, JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6 };
enum { FUNC_MAX_THREADS_PER_BLOCK = 0, FUNC_SHARED_SIZE_BYTES = 1, FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES = 8 };
enum { LAUNCH_PARAM_END = 0, LAUNCH_PARAM_BUFFER_POINTER = 1, LAUNCH_PARAM_BUFFER_SIZE = 2 };

static CUresult load_ptx(struct context *context, const char *text, struct module **module) {
    int version, header_length = 0;
    sscanf(text, PTX_HEADER "%n", &version, &header_length);
    if (!header_length) return strstr(text, ".version") ? CUDA_ERROR_INVALID_PTX : result_of(STATUS_INVALID_IMAGE);
    if (version > DRIVER_VERSION) return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    const char *hex = text + header_length;
    size_t size = strlen(hex) / 2;
    unsigned char *image = zeroed(size);
    for (size_t i = 0; i < size; i++) image[i] = strtoul((char[]){hex[2 * i], hex[2 * i + 1], 0}, NULL, 16);
    status result = module_load(context, image, 0, module);
    free(image);
    return result ? CUDA_ERROR_INVALID_PTX : CUDA_SUCCESS;
}

// The size option holds its number in place of a pointer, and comes back as the length written.
static void write_error_log(const char *message, unsigned count, const int *options, void **values) {
    char *buffer = NULL;
    void **size = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (options[i] == JIT_ERROR_LOG_BUFFER) buffer = values[i];
        if (options[i] == JIT_ERROR_LOG_BUFFER_SIZE_BYTES) size = &values[i];
    }
    if (!buffer || !size || !*size) return;
    snprintf(buffer, (unsigned)(uintptr_t)*size, "%s", message);
    *size = (void *)strlen(buffer);
}

CUresult cuModuleLoadDataEx(struct module **module, const void *image, unsigned count, const int *options, void **values) {
    ENTER_CONTEXT();
    REQUIRE(image != NULL);
    CUresult result = strncmp(image, ELFMAG, SELFMAG) ? load_ptx(context, image, module)
                                                      : result_of(module_load(context, image, ARCHITECTURE, module));
    write_error_log(result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION ? "the PTX is newer than this driver"
                    : result == CUDA_ERROR_INVALID_PTX           ? "the PTX did not come whole from the double's NVRTC"
                                                                 : "",
                    count, options, values);
    return result;
}

CUresult cuModuleUnload(struct module *module) {
    ENTER_CONTEXT_TO_RELEASE();
    CHECK(object_destroy(context, KIND_MODULE, module));
    return result_of(context->fault);
}

CUresult cuModuleGetFunction(struct function **function, struct module *module, const char *name) {
    ENTER_CONTEXT();
    CHECK(object_check(context, KIND_MODULE, module));
    return result_of(module_function(module, name, function));
}

CUresult cuFuncGetAttribute(int *value, int attribute, struct function *function) {
    ENTER_CONTEXT();
    CHECK(function_check(context, function));
    switch (attribute) {
    case FUNC_MAX_THREADS_PER_BLOCK: *value = function->max_threads; break;
    case FUNC_SHARED_SIZE_BYTES: *value = function->static_shared; break;
    case FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES: *value = function->max_dynamic_shared; break;
    default: return result_of(violation(STATUS_INVALID_VALUE, "the double has no attribute %d", attribute));
    }
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(struct function *function, int attribute, int value) {
    ENTER_CONTEXT();
    CHECK(function_check(context, function));
    REQUIRE(attribute == FUNC_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    REQUIRE(value >= 0 && value <= DOUBLE_MAX_SHARED_MEMORY - function->static_shared);
    function->max_dynamic_shared = value;
    return CUDA_SUCCESS;
}

#if DRIVER_VERSION >= 12040
CUresult cuFuncGetParamInfo(struct function *function, size_t index, size_t *offset, size_t *size) {
    ENTER_CONTEXT();
    CHECK(function_check(context, function));
    if (index >= function->kernel->parameter_count) return CUDA_ERROR_INVALID_VALUE; // the only way to count them
    *offset = function->kernel->parameters[index].offset;
    if (size) *size = function->kernel->parameters[index].size;
    return CUDA_SUCCESS;
}
#endif

CUresult cuLaunchKernel(struct function *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned dynamic_shared, struct queue *stream, void **arguments,
                        void **extra) {
    // Callers try a launch first and set the context only if it is refused, so that is no violation.
    if (!current_device) return result_of(STATUS_NO_CONTEXT);
    if (stream && ((struct object *)stream)->context->device != current_device) return result_of(STATUS_INVALID_HANDLE);
    ENTER_CONTEXT();
    CHECK(function_check(context, function));
    CHECK(queue_resolve(context, &stream));
    REQUIRE(!arguments || !extra);
    struct launch launch = {function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, dynamic_shared};
    if (!extra) return result_of(launch_with_pointers(stream, &launch, arguments));

    const void *buffer = NULL;
    const size_t *size = NULL;
    for (uintptr_t key; (key = (uintptr_t)extra[0]) != LAUNCH_PARAM_END; extra += 2) {
        REQUIRE(key == LAUNCH_PARAM_BUFFER_POINTER || key == LAUNCH_PARAM_BUFFER_SIZE);
        if (key == LAUNCH_PARAM_BUFFER_POINTER) buffer = extra[1];
        else size = extra[1];
    }
    return result_of(launch_with_buffer(stream, &launch, buffer, buffer && size ? *size : 0));
}
