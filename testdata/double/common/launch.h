// Launching kernels.
#pragma once

#include "module.h"
#include "queue.h"

static const struct double_dim3 MAX_BLOCK_SHAPE = {1024, 1024, 64}, MAX_GRID_SHAPE = {INT32_MAX, 65535, 65535};

struct launch {
    const struct function *function;
    struct double_dim3 grid, block;
    unsigned dynamic_shared;
};

// launch_with_pointers takes the address of each argument.
status launch_with_pointers(struct queue *, const struct launch *, void *const *arguments);
// launch_with_buffer takes the arguments laid out as the members of a structure.
status launch_with_buffer(struct queue *, const struct launch *, const void *buffer, size_t size);

// grid_run runs every thread of a launch on the calling thread, without the lock.
status grid_run(struct context *, const struct launch *, const void *parameters);
