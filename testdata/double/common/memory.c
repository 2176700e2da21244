#include "memory.h"

#include <search.h>
#include <string.h>
#include <sys/mman.h>

#include "capture.h"

enum {
    GAP = 4096,               // after each allocation, so that an address just past it is still its own
    GARBAGE = 0xfb,           // huge as a float of any width, and negative as an integer
    GARBAGE_LIMIT = 64 << 20, // the rest of a larger allocation gets pages only when it is used
};

static void *allocations; // a search tree of all that there have been

static int compare_ranges(const void *left, const void *right) {
    const struct allocation *a = left, *b = right;
    if ((uintptr_t)a->base + a->size + GAP <= (uintptr_t)b->base) return -1;
    return (uintptr_t)b->base + b->size + GAP <= (uintptr_t)a->base;
}

static int compare_address(const void *address, const void *range) {
    const struct allocation *a = range;
    if ((uintptr_t)address < (uintptr_t)a->base) return -1;
    return (uintptr_t)address - (uintptr_t)a->base >= a->size + GAP;
}

static struct allocation *allocation_near(const void *address) {
    struct allocation **node = tfind(address, &allocations, compare_address);
    return node ? *node : NULL;
}

static bool is_live(const struct allocation *a) {
    return !a->object.destroyed && a->object.context == a->object.context->device->context;
}

static bool is_foreign(const struct allocation *a, const struct context *context) {
    return a->object.kind == KIND_ALLOCATION && a->object.context->device != context->device;
}

static bool holds(const struct allocation *a, const void *address, size_t size) {
    size_t offset = (const char *)address - a->base;
    return offset <= a->size && size <= a->size - offset;
}

status memory_allocate(struct context *context, kind kind, uint64_t size, uint64_t capacity, void **base) {
    TRY(capture_forbid_allocation());
    if (!size || !base) return violation(STATUS_INVALID_VALUE, "an allocation has no size or no place for its address");
    uint64_t used = kind == KIND_ALLOCATION ? context->memory_used : 0;
    if (size > capacity - used || size > SIZE_MAX - GAP) return STATUS_OUT_OF_MEMORY;
    char *pages = mmap(NULL, size + GAP, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages == MAP_FAILED) return STATUS_OUT_OF_MEMORY;
    memset(pages, GARBAGE, size < GARBAGE_LIMIT ? size : GARBAGE_LIMIT);
    if (kind == KIND_ALLOCATION) context->memory_used += size;

    struct allocation *a = object_create(context, kind, sizeof *a);
    *base = a->base = pages;
    a->size = size;
    tsearch(a, &allocations, compare_ranges);
    return STATUS_OK;
}

status memory_free(struct context *context, kind kind, void *base) {
    TRY(capture_forbid_allocation());
    struct allocation *a = allocation_near(base);
    if (!a || a->base != base) return violation(STATUS_INVALID_VALUE, "%p is not the start of an allocation", base);
    if (object_destroy(context, kind, a)) return STATUS_INVALID_VALUE;
    if (kind == KIND_ALLOCATION) context->memory_used -= a->size;
    madvise(a->base, a->size, MADV_DONTNEED);
    return STATUS_OK;
}

const struct allocation *memory_at(const void *address) {
    const struct allocation *a = allocation_near(address);
    return a && is_live(a) && holds(a, address, 1) ? a : NULL;
}

status memory_check_access(struct context *context, const char *what, const void *address, size_t size) {
    LOCK();
    TRY(context->fault); // memory may rightly be freed under the work of a lost device
    const struct allocation *a = allocation_near(address);
    const char *fault = !a                         ? "is not device memory"
                        : !is_live(a)              ? "has been freed"
                        : is_foreign(a, context)   ? "belongs to another device"
                        : !holds(a, address, size) ? "is out of bounds"
                                                   : NULL;
    return fault ? violation(STATUS_ILLEGAL_ADDRESS, "%s uses %zu bytes at %p, which %s", what, size, address, fault) : STATUS_OK;
}

static status check_owner(const struct queue *queue, const void *address) {
    const struct allocation *a = allocation_near(address);
    if (!address) return violation(STATUS_INVALID_VALUE, "an address is null");
    if (a && is_foreign(a, queue->object.context)) return violation(STATUS_INVALID_VALUE, "%p belongs to another device", address);
    return STATUS_OK;
}

struct fill {
    void *to;
    size_t size;
    unsigned char value;
};

static status run_fill(struct context *context, const void *arguments) {
    const struct fill *fill = arguments;
    TRY(memory_check_access(context, "a fill", fill->to, fill->size));
    memset(fill->to, fill->value, fill->size);
    return STATUS_OK;
}

status memory_fill(struct queue *queue, void *to, unsigned char value, size_t size) {
    if (!size) return STATUS_OK;
    TRY(check_owner(queue, to));
    struct fill fill = {to, size, value};
    return queue_submit(queue, task_create(run_fill, &fill, sizeof fill, 0));
}

struct copy {
    void *to;
    const void *from; // NULL when the bytes are staged
    size_t size;
    bool to_pageable;
    char staged[];
};

static status run_copy(struct context *context, const void *arguments) {
    const struct copy *copy = arguments;
    if (copy->from) TRY(memory_check_access(context, "a copy's source", copy->from, copy->size));
    if (!copy->to_pageable) TRY(memory_check_access(context, "a copy's destination", copy->to, copy->size));
    memmove(copy->to, copy->from ? copy->from : copy->staged, copy->size);
    return STATUS_OK;
}

status memory_copy(struct queue *queue, void *to, const void *from, size_t size) {
    if (!size) return STATUS_OK;
    TRY(check_owner(queue, to));
    TRY(check_owner(queue, from));
    bool to_pageable = !allocation_near(to), from_pageable = !allocation_near(from);
    // A graph would keep the address of memory that the caller only lent.
    if (to_pageable || from_pageable) TRY(capture_forbid_on(queue));

    struct copy copy = {to, from_pageable ? NULL : from, size, to_pageable};
    struct step *task = task_create(run_copy, &copy, sizeof copy, from_pageable ? size : 0);
    if (from_pageable) memcpy(task->arguments + offsetof(struct copy, staged), from, size);
    TRY(queue_submit(queue, task));
    return to_pageable ? queue_drain(queue) : STATUS_OK;
}
