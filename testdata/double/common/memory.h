// Device memory and pinned host memory, with the fills and copies between them.
//
// Both are pages of the process. An address is never given out twice, and freed pages stay
// mapped, so that work which outlives its memory is reported and crashes nothing.
#pragma once

#include "queue.h"

struct allocation {
    struct object object;
    char *base;
    size_t size;
};

// memory_allocate counts only KIND_ALLOCATION against the capacity of the context.
status memory_allocate(struct context *, kind, uint64_t size, uint64_t capacity, void **base);
// memory_free does not wait for pending work.
status memory_free(struct context *, kind, void *base);
// memory_at returns the live allocation that holds the address, or NULL.
const struct allocation *memory_at(const void *address);
// memory_check_access is for a running task, and takes the lock. It fails unless the context can
// reach all of the range.
status memory_check_access(struct context *, const char *what, const void *address, size_t size);

status memory_fill(struct queue *, void *to, unsigned char value, size_t size);
// memory_copy tells device, pinned and pageable memory apart by address. It has read a pageable
// source, or written a pageable destination, by the time that it returns.
status memory_copy(struct queue *, void *to, const void *from, size_t size);
