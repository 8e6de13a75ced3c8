/* The stand-in driver does stop a caller that breaks the API's rules. */
#include "tests/cuda/fixture.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

CUDA_SUITE(rules);

static gpu_device devices[STAND_IN_DEVICES];
static gpu_context contexts[STAND_IN_DEVICES];
static gpu_stream stream;
static gpu_address address;

static void no_context(void)
{
    api.context_pop(&contexts[0]);
    api.stream_wait(stream);
}

static void other_context(void)
{
    api.context_push(contexts[1]);
    api.stream_wait(stream);
}

static void freed_too_early(void)
{
    api.set_8(address, 0, 64, stream);
    api.memory_free(address);
    api.stream_wait(stream);
}

static void past_the_end(void)
{
    api.set_32(address, 0, 17, stream);
    api.stream_wait(stream);
}

static void misaligned(void)
{
    api.set_32(address + 2, 0, 1, stream);
}

static void not_pinned(void)
{
    api.upload(address, devices, sizeof devices, stream);
    api.stream_wait(stream);
}

static void destroyed_twice(void)
{
    api.stream_destroy(stream);
    api.stream_destroy(stream);
}

static void leaked(void)
{
    api.context_release(devices[0]);
}

static void expect_stop(void (*mistake)(void), const char *rule)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(ends[1], STDERR_FILENO);
        mistake();
        _exit(0);
    }
    close(ends[1]);
    int status = 0;
    char message[256] = {0};
    cr_assert(waitpid(child, &status, 0) == child && WIFSIGNALED(status), "allowed: %s", rule);
    cr_assert_gt(read(ends[0], message, sizeof message - 1), 0);
    close(ends[0]);
    CONTAINS(message, rule);
}

static void start(void)
{
    api.device_get(&devices[0], 0);
}

Test(rules, mistakes_stop_the_process)
{
    expect_stop(start, "cuInit must come first");
    cr_assert(!api.initialize(0));
    for (int i = 0; i < STAND_IN_DEVICES; i++)
        cr_assert(!api.device_get(&devices[i], i) && !api.context_retain(&contexts[i], devices[i]));
    cr_assert(!api.context_push(contexts[0]) && !api.memory_allocate(&address, 64) &&
              !api.stream_create(&stream, GPU_STREAM_NON_BLOCKING));
    expect_stop(no_context, "no context is current");
    expect_stop(other_context, "belongs to another context");
    expect_stop(freed_too_early, "was freed");
    expect_stop(past_the_end, "outside every allocation");
    expect_stop(misaligned, "not aligned");
    expect_stop(not_pinned, "not pinned");
    expect_stop(destroyed_twice, "was destroyed");
    expect_stop(leaked, "leaked");

    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cr_assert_eq(write(ends[1], (void *)(uintptr_t)address, 1), -1, "the host can read it");
}
