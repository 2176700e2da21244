// What the double's compiler puts in an image, and what its driver passes to a running kernel.
// Kernels see this file, hence the prefixes.
#pragma once

#include <stddef.h>

enum { DOUBLE_MAX_SHARED_MEMORY = 227 << 10 };

struct double_dim3 {
    unsigned x, y, z;
};

struct double_thread {
    struct double_dim3 index, block, block_shape, grid_shape;
    void (*barrier)(struct double_thread *);
    void (*trap)(struct double_thread *);
    long long (*sleep)(struct double_thread *, unsigned nanoseconds); // returns the time
};

struct double_parameter {
    size_t offset, size;
    int is_pointer;
};

struct double_kernel {
    const char *name; // NULL ends the image's array double_kernels
    void (*run)(struct double_thread *, const void *parameters);
    int launch_bound; // 0 when it has none
    size_t parameter_count;
    const struct double_parameter *parameters;
};

// One declaration of static shared memory, in the image's section double_shared.
struct double_shared_use {
    const char *function;
    size_t size;
};

// An image exports one, named double_image.
struct double_image {
    int architecture;
    const struct double_kernel *kernels;
    const struct double_shared_use *shared_begin, *shared_end;
};
