/* Runs the threads of a launch, one at a time. In a kernel with barriers each is a fiber, which
 * runs until its next barrier. Fibers switch by the compiler's own jumps, which make no system call
 * and which AddressSanitizer does not intercept. */
#include "tests/cuda/driver.h"

#include <sys/mman.h>
#include <ucontext.h>

#define ON_FIBERS __attribute__((no_sanitize("address"), noinline))

enum { MAX_THREADS = 1024, STACK_BYTES = 1 << 20, FINISHED = -1, NOT_STARTED = -2 };

typedef void *jump_point[5];

typedef struct fiber {
    jump_point resume;
    int line; /* Of the barrier that it waits at, or one of the states above. */
} fiber;

static struct {
    const host_kernel *kernel;
    void **parameters;
    jump_point scheduler;
    fiber fibers[MAX_THREADS];
    fiber *current;
    ucontext_t start;
} running;

ON_FIBERS static void jump(void **to)
{
    __builtin_longjmp(to, 1);
}

ON_FIBERS static void pause_at(int line)
{
    running.current->line = line;
    if (!__builtin_setjmp(running.current->resume))
        jump(running.scheduler);
}

/* A fiber is the same thread of each block in turn. */
ON_FIBERS static void run_fiber(void)
{
    for (;;) {
        running.kernel->run(running.parameters);
        pause_at(FINISHED);
    }
}

ON_FIBERS static void resume(void)
{
    if (__builtin_setjmp(running.scheduler))
        return;
    if (running.current->line == NOT_STARTED)
        setcontext(&running.start);
    jump(running.current->resume);
}

static void prepare_start(void *stack)
{
    getcontext(&running.start);
    running.start.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(&running.start, run_fiber, 0);
}

static host_index index_of(uint64_t number, host_index size)
{
    return (host_index){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

/* A barrier does not wait for threads that have finished. */
static void run_block(host_index block, unsigned threads, char *stacks)
{
    for (bool is_first = true, is_waiting = true; is_waiting; is_first = false) {
        int barrier = FINISHED;
        for (unsigned i = 0; i < threads; i++) {
            fiber *each = running.current = &running.fibers[i];
            if (each->line == FINISHED && !is_first)
                continue;
            if (each->line == NOT_STARTED)
                prepare_start(stacks + (size_t)i * STACK_BYTES);
            running.kernel->place->thread = index_of(i, block);
            resume();
            RULE(each->line == FINISHED || barrier == FINISHED || each->line == barrier,
                 "the threads of a block wait at different barriers");
            if (each->line != FINISHED)
                barrier = each->line;
        }
        is_waiting = barrier != FINISHED;
    }
}

void grid_run(const host_kernel *kernel, host_index grid, host_index block, void **parameters)
{
    unsigned threads = block.x * block.y * block.z;
    size_t stack_bytes = (size_t)threads * STACK_BYTES;
    char *stacks = mmap(NULL, stack_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    RULE(stacks != MAP_FAILED, "the host is out of memory");
    madvise(stacks, stack_bytes, MADV_NOHUGEPAGE);
    running.kernel = kernel;
    running.parameters = parameters;
    kernel->place->barrier = pause_at;
    for (unsigned i = 0; i < threads; i++)
        running.fibers[i].line = NOT_STARTED;

    /* Backwards, as a GPU promises no order. */
    for (uint64_t number = (uint64_t)grid.x * grid.y * grid.z; number-- > 0;) {
        kernel->place->block = index_of(number, grid);
        if (kernel->has_barriers)
            run_block(block, threads, stacks);
        for (unsigned i = 0; !kernel->has_barriers && i < threads; i++) {
            kernel->place->thread = index_of(i, block);
            kernel->run(parameters);
        }
    }
    munmap(stacks, stack_bytes);
}
