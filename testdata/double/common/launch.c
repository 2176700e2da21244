#include "launch.h"

#include <string.h>

#include "memory.h"

struct launch_task {
    struct launch launch;
    _Alignas(16) char parameters[];
};

static size_t parameters_size(const struct double_kernel *kernel) {
    if (!kernel->parameter_count) return 0;
    const struct double_parameter *last = &kernel->parameters[kernel->parameter_count - 1];
    return last->offset + last->size;
}

static status check_still_loaded(struct context *context, const struct function *function) {
    LOCK();
    TRY(context->fault);
    if (!function->module->object.destroyed) return STATUS_OK;
    return violation(STATUS_ILLEGAL_ADDRESS, "%s runs after its module was unloaded", function->kernel->name);
}

// A kernel's loads and stores are beyond checking, but the pointers that it is given are not.
static status check_resources(struct context *context, const struct launch_task *task) {
    const struct double_kernel *kernel = task->launch.function->kernel;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        void *pointer = NULL;
        if (kernel->parameters[i].is_pointer) memcpy(&pointer, task->parameters + kernel->parameters[i].offset, sizeof pointer);
        if (pointer) TRY(memory_check_access(context, kernel->name, pointer, 0));
    }
    return check_still_loaded(context, task->launch.function);
}

static status run_launch(struct context *context, const void *arguments) {
    const struct launch_task *task = arguments;
    TRY(check_resources(context, task));
    TRY(grid_run(context, &task->launch, task->parameters));
    return check_resources(context, task); // again, for what was freed meanwhile
}

static bool fits(struct double_dim3 shape, struct double_dim3 limit) {
    return shape.x && shape.y && shape.z && shape.x <= limit.x && shape.y <= limit.y && shape.z <= limit.z;
}

static status check_shape(const struct launch *l) {
    if (!fits(l->grid, MAX_GRID_SHAPE) || !fits(l->block, MAX_BLOCK_SHAPE))
        return violation(STATUS_INVALID_VALUE, "a side of the grid or of the block is empty or too long");
    if (l->block.x * l->block.y * l->block.z > (unsigned)l->function->max_threads)
        return violation(STATUS_INVALID_VALUE, "the block has more than the kernel's %d threads", l->function->max_threads);
    if ((int64_t)l->dynamic_shared > l->function->max_dynamic_shared)
        return violation(STATUS_INVALID_VALUE, "the kernel is allowed %d bytes of dynamic shared memory", l->function->max_dynamic_shared);
    return STATUS_OK;
}

static struct step *create_task(const struct launch *launch, char **parameters) {
    struct launch_task head = {*launch};
    struct step *task = task_create(run_launch, &head, sizeof head, parameters_size(launch->function->kernel));
    *parameters = task->arguments + offsetof(struct launch_task, parameters);
    return task;
}

status launch_with_pointers(struct queue *queue, const struct launch *launch, void *const *arguments) {
    const struct double_kernel *kernel = launch->function->kernel;
    TRY(check_shape(launch));
    if (kernel->parameter_count && !arguments) return violation(STATUS_INVALID_VALUE, "%s got no arguments", kernel->name);
    char *parameters;
    struct step *task = create_task(launch, &parameters);
    for (size_t i = 0; i < kernel->parameter_count; i++)
        memcpy(parameters + kernel->parameters[i].offset, arguments[i], kernel->parameters[i].size);
    return queue_submit(queue, task);
}

status launch_with_buffer(struct queue *queue, const struct launch *launch, const void *buffer, size_t size) {
    const struct double_kernel *kernel = launch->function->kernel;
    size_t wanted = parameters_size(kernel);
    TRY(check_shape(launch));
    if (size != wanted)
        return violation(size > wanted ? STATUS_OUT_OF_RESOURCES : STATUS_INVALID_VALUE, "%s takes %zu bytes of arguments, not %zu",
                         kernel->name, wanted, size);
    char *parameters;
    struct step *task = create_task(launch, &parameters);
    if (size) memcpy(parameters, buffer, size);
    return queue_submit(queue, task);
}
