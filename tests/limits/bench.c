/* Measures what the limits promise: a source past them is refused within a second under a cap of
 * 1 GiB, and below them ten times the source takes at most fifteen times as long.
 *
 *     bench [PART-OF-A-NAME [STAGE...]]
 *
 * Each figure is the least CPU time of a few runs, each in a process of its own. */
#include "tests/limits/shapes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { GROWTH = 10, MOST_GROWTH = 15, MOST_SECONDS = 10, MOST_RUNS = 3 };

typedef struct cost {
    double seconds;
    long mebibytes; /* The most that was resident. */
    char error[200];
    bool has_ended; /* By itself, and not by a signal. */
} cost;

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* A small source goes first, so that loading LLVM is not counted. */
static cost compile_once(const shape *wanted, size_t count, const char *stage)
{
    cost spent = {.has_ended = true};
    weft_context *context = NULL;
    weft_context_options options = {sizeof options, .cache_dir = "", .threads = 1};
    char *source = shape_source(wanted, count);
    weft_status status = weft_context_create(&options, &context);
    if (status == WEFT_OK)
        status = shape_compile(context, "kernel void k(global int *p, int n) { *p = n; }", stage);
    double start = cpu_seconds();
    if (status == WEFT_OK)
        status = shape_compile(context, source, stage);
    spent.seconds = cpu_seconds() - start;
    if (status != WEFT_OK)
        (void)snprintf(spent.error, sizeof spent.error, "%.*s",
                       (int)strcspn(weft_error_message(), "\n"), weft_error_message());
    weft_context_destroy(context);
    free(source);
    return spent;
}

static cost compile_in_child(const shape *wanted, size_t count, const char *stage)
{
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0) {
        perror("cannot start a process");
        exit(EXIT_FAILURE);
    }
    cost spent = {MOST_SECONDS, .error = "it crashed, or ran out of time"};
    if (child == 0) {
        setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
        setrlimit(RLIMIT_CPU, &(struct rlimit){MOST_SECONDS, MOST_SECONDS});
        spent = compile_once(wanted, count, stage);
        _exit(write(ends[1], &spent, sizeof spent) < 0);
    }
    close(ends[1]);
    struct rusage usage = {0};
    if (read(ends[0], &spent, sizeof spent) < 0 || wait4(child, NULL, 0, &usage) < 0)
        perror("cannot wait for a process");
    close(ends[0]);
    spent.mebibytes = usage.ru_maxrss >> 10;
    return spent;
}

/* Noise only ever adds time, so a run is not repeated once it has taken `enough` or less. */
static cost measure(const shape *wanted, size_t count, const char *stage, double enough)
{
    cost least = compile_in_child(wanted, count, stage);
    for (int run = 1; run < MOST_RUNS && least.has_ended && least.seconds > enough; run++) {
        cost again = compile_in_child(wanted, count, stage);
        least = again.seconds < least.seconds ? again : least;
    }
    return least;
}

static bool report_growth(const shape *wanted, const char *stage)
{
    /* Weft's own compiler is so much quicker than a device's that it needs more to show a trend. */
    size_t count = wanted->count * (strchr(stage, ':') || wanted->is_near_limit ? 1 : 5);
    cost small = measure(wanted, count, stage, 0);
    cost large = measure(wanted, GROWTH * count, stage, MOST_GROWTH * small.seconds);
    double growth = large.seconds / small.seconds;
    bool is_kept = !*small.error && !*large.error && growth <= MOST_GROWTH;
    printf("%-20s %-6s %7zu %9.1f %9.1f %6.1f %5ld  %s%s\n", wanted->name, stage, count,
           1e3 * small.seconds, 1e3 * large.seconds, growth, large.mebibytes,
           is_kept ? "" : "MISSED ", *small.error ? small.error : large.error);
    return is_kept;
}

static bool report_refusal(const shape *wanted)
{
    /* What only seems to explode is within the limits, and need only be compiled in the end. */
    double allowed = wanted->refusal ? 1 : MOST_SECONDS;
    cost spent = measure(wanted, wanted->count, "cpu:0", allowed);
    bool is_kept = spent.has_ended && spent.seconds <= allowed &&
                   (wanted->refusal ? strstr(spent.error, wanted->refusal) != NULL : !*spent.error);
    printf("%-32s %7.0f %5ld  %s%.90s\n", wanted->name, 1e3 * spent.seconds, spent.mebibytes,
           is_kept ? "" : "MISSED ", *spent.error ? spent.error : "it compiles");
    return is_kept;
}

int main(int count, char **words)
{
    const char *filter = count > 1 ? words[1] : "";
    char **stages = count > 2 ? words + 2 : (char *[]){"front", "glsl", "cpu:0", NULL};
    size_t missed = 0;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    if (count <= 2)
        printf("%-32s %7s %5s  %s\n", "Past the limits", "ms", "MiB", "Message");
    for (const shape *each = refused_shapes; count <= 2 && each->name; each++)
        missed += strstr(each->name, filter) && !report_refusal(each);
    printf("\n%-20s %-6s %7s %9s %9s %6s %5s\n", "Within them", "Stage", "Count", "ms", "x10: ms",
           "Growth", "MiB");
    for (const shape *each = growing_shapes; each->name; each++)
        for (char **stage = stages; *stage && strstr(each->name, filter); stage++)
            missed += !report_growth(each, *stage);
    printf("\n%zu missed\n", missed);
    return missed ? EXIT_FAILURE : EXIT_SUCCESS;
}
