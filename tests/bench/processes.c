/* Times whole processes, from source to result, for the first workload: `weft run` against the
 * program in once.c. */
#include "contenders.h"

#include <err.h>
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define ONCE_PROGRAM TEST_BUILD_DIR "/tests/bench/once"

static void write_input(const char *folder, const char *name, const argument *input)
{
    char *path = format("%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(input->data, input->bytes, 1, file) != 1 || fclose(file) != 0)
        err(1, "cannot write %s", path);
    free(path);
}

/* Runs in `folder`, which also holds its messages and every runtime's cache. */
static _Noreturn void execute(const contender *who, const char *command, const char *folder)
{
    static const char *const caches[] = {"WEFT_CACHE_DIR", "POCL_CACHE_DIR", "XDG_CACHE_HOME"};
    char *cache = format("%s/cache", folder);
    for (size_t i = 0; i < sizeof caches / sizeof *caches; i++)
        setenv(caches[i], cache, 1);
    if (chdir(folder) != 0 || !freopen("messages", "w", stdout) ||
        dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
        err(1, "cannot use %s", folder);
    if (who->driver_file)
        execl(ONCE_PROGRAM, ONCE_PROGRAM, NULL);
    else
        execl(command, command, "run", KERNEL_FOLDER "/vector_add.cl", "--device", "cpu",
              "-DID=int", "a=@a.bin", "b=@b.bin", "sum=like:a", "count=a.length", "--out",
              "sum=sum.bin", NULL);
    err(1, "cannot run %s", who->driver_file ? ONCE_PROGRAM : command);
}

static bool verify_output(const workload *prepared, const char *folder)
{
    char *path = format("%s/sum.bin", folder);
    size_t bytes;
    void *output = read_file(path, &bytes);
    bool right = bytes == prepared->arguments[2].bytes && workload_verify(prepared, 2, output);
    unlink(path);
    free(output);
    free(path);
    return right;
}

/* Infinite if the process failed. */
static double time_process(const contender *who, const char *command, const workload *prepared,
                           const char *folder, struct rusage *usage)
{
    double before = seconds_now();
    pid_t child = fork_for(who);
    if (child == 0)
        execute(who, command, folder);
    bool succeeded = await_child(child, usage);
    double time = seconds_now() - before;
    if (!succeeded) {
        char *path = format("%s/messages", folder), *messages = read_file(path, NULL);
        warnx("%s failed as a whole process:\n%s", who->name, messages);
        free(messages);
        free(path);
    }
    return succeeded && (who->driver_file || verify_output(prepared, folder)) ? time : INFINITY;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static result summarise_all(double *times, size_t rounds)
{
    summary time = summarise(times, rounds);
    if (isinf(times[rounds - 1]))
        time.median = INFINITY;
    return (result){time, rounds};
}

void race_processes(const field *all, const char *command, size_t rounds, result *results,
                    warm_start *warm)
{
    workload prepared = workload_prepare(&workloads[0]);
    double cold_times[MAX_CONTENDERS][MAX_ROUNDS], warm_times[MAX_ROUNDS];
    warm->resident_bytes = 0;
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < all->count; i++) {
            const contender *who = &all->contenders[i];
            char folder[] = P_tmpdir "/weft-bench-XXXXXX";
            if (!mkdtemp(folder))
                err(1, "cannot make %s", folder);
            write_input(folder, "a.bin", &prepared.arguments[0]);
            write_input(folder, "b.bin", &prepared.arguments[1]);
            cold_times[i][round] = time_process(who, command, &prepared, folder, NULL);
            if (i == 0) {
                struct rusage usage = {0};
                warm_times[round] = time_process(who, command, &prepared, folder, &usage);
                warm->resident_bytes = fmax(warm->resident_bytes, 1024.0 * (double)usage.ru_maxrss);
            }
            nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
        }
    }
    for (size_t i = 0; i < all->count; i++)
        results[i] = summarise_all(cold_times[i], rounds);
    warm->result = summarise_all(warm_times, rounds);
    workload_release(&prepared);
}
