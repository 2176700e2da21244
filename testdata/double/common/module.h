// Loading images, which are shared objects for the host.
#pragma once

#include "context.h"
#include "image.h"

enum { MAX_BLOCK_THREADS = 1024, DEFAULT_SHARED_MEMORY = 48 << 10 };

struct function {
    struct module *module;
    const struct double_kernel *kernel;
    int max_threads, static_shared, max_dynamic_shared;
};

struct module {
    struct object object;
    size_t function_count;
    struct function functions[];
};

// image_seal stores a checksum in an image, so that a damaged one is refused before it can run.
// It needs no lock.
void image_seal(void *image, size_t size);

// image_open returns NULL unless the image is intact. It needs no lock.
const struct double_image *image_open(const void *image);

// module_load takes no size, like the vendors' calls, and survives an image that was cut short.
// An architecture of 0 accepts any.
status module_load(struct context *, const void *image, int architecture, struct module **);
status module_function(struct module *, const char *name, struct function **);
status function_check(struct context *, const struct function *);
