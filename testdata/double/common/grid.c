// Blocks run one after another. A fiber runs a block's threads in turn, and only when one of them
// stops at a barrier does the next need a fiber of its own.

// Jumping between stacks is many times quicker than swapcontext, but fortified builds refuse it.
#undef _FORTIFY_SOURCE

#include <setjmp.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#include "launch.h"

enum { STACK_SIZE = 120 << 10 };

struct fiber {
    jmp_buf resume;
    bool at_barrier;
    _Alignas(16) char stack[STACK_SIZE];
};

struct grid {
    struct double_thread thread; // first, so that the kernel's callbacks can find the rest
    struct context *context;
    const struct double_kernel *kernel;
    const void *parameters;
    unsigned threads, next_thread;
    status fault;
    jmp_buf scheduler;
    struct fiber *running, *fibers[MAX_BLOCK_THREADS];
};

static __thread struct grid *starting; // makecontext cannot pass a pointer

static void yield(struct grid *grid, bool at_barrier) {
    grid->running->at_barrier = at_barrier;
    if (!_setjmp(grid->running->resume)) _longjmp(grid->scheduler, 1);
}

static void abandon(struct grid *grid, status fault) {
    grid->fault = fault;
    _longjmp(grid->scheduler, 1);
}

static void barrier(struct double_thread *thread) {
    struct double_dim3 index = thread->index;
    yield((struct grid *)thread, true);
    thread->index = index;
}

static void trap(struct double_thread *thread) { abandon((struct grid *)thread, STATUS_TRAP); }

// A kernel that waits comes through here, which lets a lost device stop it.
static long long sleep_and_tell_time(struct double_thread *thread, unsigned duration) {
    struct grid *grid = (struct grid *)thread;
    if (grid->context->fault) abandon(grid, grid->context->fault);
    if (duration) nanosleep(&(struct timespec){duration / 1000000000, duration % 1000000000}, NULL);
    return nanoseconds();
}

static struct double_dim3 position(uint64_t n, struct double_dim3 shape) {
    return (struct double_dim3){n % shape.x, n / shape.x % shape.y, n / shape.x / shape.y};
}

static void run_threads(void) {
    for (struct grid *grid = starting;; yield(grid, false)) {
        while (grid->next_thread < grid->threads) {
            grid->thread.index = position(grid->next_thread++, grid->thread.block_shape);
            grid->kernel->run(&grid->thread, grid->parameters);
        }
    }
}

static void start_fiber(struct grid *grid, struct fiber **slot) {
    if (!(grid->running = *slot = malloc(sizeof **slot))) abort();
    ucontext_t start;
    getcontext(&start);
    start.uc_stack = (stack_t){.ss_sp = grid->running->stack, .ss_size = STACK_SIZE};
    start.uc_link = NULL;
    makecontext(&start, run_threads, 0);
    starting = grid;
    setcontext(&start);
}

static status resume(struct grid *grid, struct fiber **slot) {
    if (_setjmp(grid->scheduler)) return grid->fault;
    if (!*slot) start_fiber(grid, slot);
    grid->running = *slot;
    _longjmp(grid->running->resume, 1);
}

static status run_block(struct grid *grid) {
    unsigned used = 0;
    for (grid->next_thread = 0; grid->next_thread < grid->threads;) TRY(resume(grid, &grid->fibers[used++]));
    for (bool unfinished = true; unfinished;) {
        unfinished = false;
        for (unsigned i = 0; i < used; i++) {
            if (!grid->fibers[i]->at_barrier) continue;
            unfinished = true;
            TRY(resume(grid, &grid->fibers[i]));
        }
    }
    return grid->context->fault;
}

status grid_run(struct context *context, const struct launch *l, const void *parameters) {
    struct grid grid = {
        .thread = {.block_shape = l->block, .grid_shape = l->grid, .barrier = barrier, .trap = trap, .sleep = sleep_and_tell_time},
        .context = context,
        .kernel = l->function->kernel,
        .parameters = parameters,
        .threads = l->block.x * l->block.y * l->block.z,
    };
    status result = STATUS_OK;
    for (uint64_t block = 0; !result && block < (uint64_t)l->grid.x * l->grid.y * l->grid.z; block++) {
        grid.thread.block = position(block, l->grid);
        result = run_block(&grid);
    }
    for (unsigned i = 0; i < grid.threads; i++) free(grid.fibers[i]);
    return result;
}
