/* Weft among other processes: sharing a cache, forking, and ending. */
#include "tests/faults/scenes.h"

#include <dlfcn.h>
#include <glob.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(processes, .init = set_stage, .fini = tear_down, .timeout = 300);

/* Only a hang takes this long. */
enum { CHILD_SECONDS = 100 };

/* Runs a kernel that has `amount` in its source, in a context of its own. It asserts nothing,
 * since a child that did would clear up the test's folder. */
static weft_status add_alone(const char *device, int amount, bool *was_cached)
{
    char source[100];
    (void)snprintf(source, sizeof source, "kernel void k(global int *x) { *x += %d; }", amount);
    weft_context *own = NULL;
    weft_queue *queue = NULL;
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    weft_buffer *x = NULL;
    weft_launch *launch = NULL;
    const weft_launch_info *info = NULL;
    int got = 0;
    weft_status status;
    (void)((status = weft_context_create(NULL, &own)) ||
           (status = weft_queue_create(own, device, &queue)) ||
           (status = weft_program_create(own, source, NULL, &program)) ||
           (status = weft_program_find_kernel(program, NULL, &kernel)) ||
           (status = weft_buffer_create(own, sizeof got, &x)) ||
           (status =
                weft_launch_create(queue, kernel, RANGE(1), ARGS(weft_arg_buffer(x)), &launch)) ||
           (status = weft_launch_submit(launch, NULL)) ||
           (status = weft_buffer_read(x, 0, &got, sizeof got)) ||
           (status = weft_launch_describe(launch, &info)));
    if (status == WEFT_OK && was_cached)
        *was_cached = info->is_cached;
    weft_context_destroy(own);
    return status == WEFT_OK && got != amount ? WEFT_ERROR_INTERNAL : status;
}

static bool is_child(void)
{
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child == 0)
        alarm(CHILD_SECONDS);
    return child == 0;
}

static _Noreturn void end_child(bool is_right)
{
    if (!is_right)
        (void)fprintf(stderr, "in a child: %s\n", weft_error_message());
    _exit(!is_right);
}

static void expect_children(int count)
{
    for (int status = 0; count > 0; count--)
        cr_assert(wait(&status) > 0 && status == 0, "a child ended with status %#x", status);
}

/* ---- One cache ---- */

static size_t count_files(const char *pattern)
{
    glob_t found;
    size_t count = glob(scratch(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

Test(processes, twenty_share_one_cache)
{
    enum { PROCESSES = 20, KERNELS = 3 };
    require_cpu();
    int start[2];
    cr_assert_eq(pipe(start), 0);
    for (int number = 0; number < PROCESSES; number++) {
        if (!is_child())
            continue;
        bool is_right = close(start[1]) == 0 && read(start[0], &(char){0}, 1) == 0;
        for (int i = 0; i < KERNELS; i++)
            is_right = is_right && add_alone("cpu", 1 + (number + i) % KERNELS, NULL) == WEFT_OK;
        end_child(is_right);
    }
    close(start[1]);
    expect_children(PROCESSES);
    cr_assert_eq(count_files("cache/*/*"), KERNELS);
    for (int amount = 1; amount <= KERNELS; amount++) {
        bool was_cached = false;
        OK(add_alone("cpu", amount, &was_cached));
        cr_assert(was_cached);
    }
}

/* ---- Forks ---- */

static atomic_bool is_finished;

static void *compile_twice(void *unused)
{
    OK(add_alone("cpu", 1, NULL));
    OK(add_alone("cpu", 2, NULL));
    is_finished = true;
    return unused;
}

/* LLVM's first use is the worst time, as it loads and sets up what it keeps for good. */
Test(processes, one_forked_during_a_compilation_can_compile)
{
    enum { MAX_CHILDREN = 12, MICROSECONDS_APART = 3000 };
    require_cpu();
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the sanitizer's own allocator may hang after such a fork");
#endif
    setenv("WEFT_CACHE_DIR", "", 1);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, compile_twice, NULL), 0);
    int children = 0;
    do {
        usleep(MICROSECONDS_APART);
        if (is_child())
            end_child(add_alone("cpu", 3, NULL) == WEFT_OK);
    } while (++children < MAX_CHILDREN && !is_finished);
    pthread_join(thread, NULL);
    expect_children(children);
}

Test(processes, a_forked_one_is_refused_the_vendors_drivers_that_its_parent_started)
{
    const mock *started = stand_in("cuda", WEFT_BACKEND_CUDA);
    stand_in("vulkan", WEFT_BACKEND_VULKAN);
    OK(add_alone("cuda", 1, NULL));
    int opens = started->opens;
    if (is_child())
        end_child(add_alone("cuda", 1, NULL) == WEFT_ERROR_NOT_FOUND &&
                  strstr(weft_error_message(), "was forked") && started->opens == opens &&
                  add_alone("vulkan", 1, NULL) == WEFT_OK);
    expect_children(1);
    OK(add_alone("cuda", 1, NULL));
}

/* ---- What Weft leaves alone ---- */

Test(processes, compiling_starts_no_program)
{
    require_cpu();
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execve, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_execveat, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT_OF(rules), rules}))
        cr_skip_test("this system cannot forbid it");
    cr_assert_neq(system("true"), 0); /* NOLINT(cert-env33-c) */
    OK(add_alone("cpu", 1, NULL));
    if (add_alone("vulkan", 1, NULL) != WEFT_OK)
        CONTAINS(weft_error_message(), "no device");
}

typedef struct libraries {
    char paths[256][256];
    size_t count;
} libraries;

static int note_library(struct dl_phdr_info *library, size_t size, void *data)
{
    (void)size;
    libraries *all = data;
    if (strchr(library->dlpi_name, '/') && all->count < COUNT_OF(all->paths))
        (void)snprintf(all->paths[all->count++], sizeof *all->paths, "%s", library->dlpi_name);
    return 0;
}

/* Vulkan's layers are not drivers, and are its loader's to unload. */
Test(processes, drivers_stay_loaded)
{
    static libraries loaded;
    const weft_device *const *devices;
    size_t count = 0;
    setenv("NODEVICE_SELECT", "1", 1);
    new_context();
    OK(weft_context_devices(context, &devices, &count));
    dl_iterate_phdr(note_library, &loaded);
    end_context();
    for (size_t i = 0; i < loaded.count; i++)
        cr_expect(strstr(loaded.paths[i], "VkLayer") ||
                      dlopen(loaded.paths[i], RTLD_LAZY | RTLD_NOLOAD),
                  "%s was unloaded", loaded.paths[i]);
}

Test(processes, ending_calls_no_plugin)
{
#define ABORTS(slot) gpu->table.slot = (__typeof__(gpu->table.slot))(void (*)(void))abort
    if (is_child()) {
        ABORTS(driver_close), ABORTS(device_close), ABORTS(kernel_destroy), ABORTS(memory_free);
        ABORTS(queue_destroy), ABORTS(event_destroy), ABORTS(event_poll);
        new_context();
        OK(weft_launch_submit(make_add(make_queue("gpu"), make_ints(4, 0), 1), NULL));
        exit(EXIT_SUCCESS);
    }
    expect_children(1);
}
