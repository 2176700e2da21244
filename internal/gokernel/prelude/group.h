// Shared memory, loops that hold barriers, and reductions.

#define SHARED_VARIABLE(T, name, words) DECLARE_SHARED union ALIGN(16) { T value; u32 word[words]; } name
#define ZERO(name, words)                                                                          \
    for (u32 first = 0; first < words; first += THREADS)                                           \
        if (first + THREADS <= words || first + RANK < words) name.word[first + RANK] = 0

// A thread whose "at" is not 0 skips ordinary code until it comes to that label.
#define BEGIN_GROUP() u32 at = 0

// A failed thread raises the alarm before a barrier, and the others stop after it.
#define ALARM() DECLARE_SHARED u32 alarm
#define BEGIN_ALARM() if (RANK == 0) alarm = 0
#define TELL_GROUP() if (!OK) alarm = 1
#define HEAR_GROUP() at = alarm ? ~0u : at

// Threads vote on going round a loop again, with one barrier: they use three ballots in turn, and
// clear the next while some may still be reading the last. A failure ends the kernel for all.
#define BALLOTS() DECLARE_SHARED u32 ballots[6]
#define BEGIN_VOTES()                                                                              \
    u32 ballot = 0;                                                                                \
    if (RANK == 0) ballots[0] = ballots[1] = 0
#define VOTE()                                                                                     \
    {                                                                                              \
        const u32 cast = ballot;                                                                   \
        ballot = cast == 4 ? 0 : cast + 2;                                                         \
        if (RANK == 0) ballots[ballot] = ballots[ballot + 1] = 0;                                  \
        if (!at) ballots[cast] = 1;                                                                \
        if (!OK) ballots[cast + 1] = 1;                                                            \
        BARRIER();                                                                                 \
        const u32 wanted = ballots[cast], failed = ballots[cast + 1];                              \
        at = failed ? ~0u : at;                                                                    \
        if (wanted <= failed) break;                                                               \
    }

// An optimiser would give a loop two back edges, for threads that skip and that do not. PoCL then
// takes it for two loops, and hangs.
#if OPENCL && !PTX
#define REJOIN() BARRIER()
#else
#define REJOIN()
#endif

// Neighbours within a warp pass values in registers.
#if PTX && THREADS % 32 == 0
#define LANES 32
#define SHUFFLE(T, mine, other, mode, which)                                                       \
    {                                                                                              \
        union { T value; u32 word[(sizeof(T) + 3) / 4]; } both;                                    \
        both.value = mine;                                                                         \
        UNROLL for (u32 i = 0; i < (sizeof(T) + 3) / 4; i++)                                       \
            asm volatile("shfl.sync." #mode ".b32 %0, %0, %1, 31, -1;" : "+r"(both.word[i]) : "r"(which)); \
        other = both.value;                                                                        \
    }
#define EACH_STEP UNROLL
#else
#define LANES 1
#define SHUFFLE(T, mine, other, mode, which) ;
#define EACH_STEP
#endif

// Each slot but the first is written once in a tree, so a step needs one barrier.
#define SLOTS(T, name) DECLARE_SHARED T name[THREADS / LANES]
#define RECEIVES ((RANK & (2 * step - 1)) == 0 && RANK + step < THREADS)
#define BEGIN_TREE(T, mine, other, slots)                                                          \
    mine.m1 &= !at; /* it may be left from an earlier iteration */                                 \
    EACH_STEP for (u32 step = 1; step < THREADS; step *= 2) {                                      \
        if (LANES > 1 && step < LANES) SHUFFLE(T, mine, other, down, step) else {                  \
            if ((RANK & (2 * step - 1)) == step) slots[RANK / LANES] = mine;                       \
            BARRIER();                                                                             \
            if (RECEIVES) other = slots[(RANK + step) / LANES];                                    \
        }
#define END_TREE(T, mine, other, slots)                                                            \
    }                                                                                              \
    if (RANK == 0) slots[0] = mine;                                                                \
    BARRIER();                                                                                     \
    mine = slots[0];                                                                               \
    BARRIER();

// The group that counts itself last sees what all have written, and leaves the counter at zero.
#if LAST_GROUP_FINISHES
#if !OPENCL
#define PUBLISH() __threadfence()
#define COUNT(p) atomicAdd(p, 1u)
#elif PTX
#define PUBLISH() asm volatile("membar.gl;" ::: "memory")
#define COUNT(p) atomic_inc(p)
#else
#define PUBLISH() mem_fence(CLK_GLOBAL_MEM_FENCE)
#define COUNT(p) atomic_inc(p)
#endif
#define TURNSTILE() DECLARE_SHARED u32 last
#define IF_LAST(counter)                                                                           \
    if (RANK == 0) {                                                                               \
        last = 0;                                                                                  \
        if (counter.len > 0) {                                                                     \
            PUBLISH();                                                                             \
            if (COUNT(counter.p) == GROUP_COUNT - 1) {                                             \
                last = 1, *counter.p = 0;                                                          \
                PUBLISH();                                                                         \
            }                                                                                      \
        }                                                                                          \
    }                                                                                              \
    BARRIER();                                                                                     \
    if (last)
#else
#define TURNSTILE()
#endif

// A reduction's groups take turns at tiles of the grid, which they number along X first.
#define TOTAL (SIZE_X * SIZE_Y * SIZE_Z)
#define EACH_TILE(base, tile)                                                                      \
    for (base = GROUP_X * (tile * THREADS) + RANK; base < TOTAL && OK; base += (u64)GROUP_COUNT * (tile * THREADS))
#define LOCATE(n)                                                                                  \
    gx = n;                                                                                        \
    if (SIDES > 1) gy = gx / SIZE_X, gx -= gy * SIZE_X, gz = gy / SIZE_Y, gy -= gz * SIZE_Y
