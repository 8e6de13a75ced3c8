/* Compares a device with the reference plugin on a range of seeds. Cases run in child processes,
 * so that a crash or a hang is reported like any other failure. */
#include "tests/differential/runner.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: compare [OPTION]...\n"
    "  --first SEED   the first seed (0)\n"
    "  --count N      how many seeds (300, or 60 under ASan)\n"
    "  --seed SEED    that seed alone\n"
    "  --jobs N       processes (2)\n"
    "  --device NAME  the device to test (cpu)\n"
    "  --isa NAME     for cpu: one instruction set, not each in turn ($WEFT_CPU_ISA)\n"
    "  --opt LIST     these optimisations, not each seed's own\n"
    "  --portable     only arithmetic that OpenCL defines to the bit, for devices that are no cpu\n"
    "  --single       float in the place of double\n"
    "  --print        print the first seed's launch and kernel, and run nothing\n"
    "  --shrink       cut the first seed's kernel down for as long as it fails in the same way\n"
    "A kernel that fails is saved in the current folder as seed-SEED.cl.\n";

#ifdef __SANITIZE_ADDRESS__
enum { USUAL_COUNT = 60 };
#else
enum { USUAL_COUNT = 300 };
#endif

enum { MAX_ISAS = 4, MAX_JOBS = 256, CASE_SECONDS = 120, SHRINKING_SECONDS = 10, EXIT_USAGE = 2 };

typedef struct settings {
    uint64_t first, count, jobs;
    const char *device;
    const char *isas[MAX_ISAS]; /* One NULL for a device that has no such choice. */
    size_t isa_count;
    bool overrides_optimizations, is_portable, is_single, prints, shrinks;
    weft_optimizations optimizations;
} settings;

/* Shared between a worker and the parent. */
typedef struct progress {
    pid_t worker;
    uint64_t done, failures; /* Of this job's share of the seeds. */
} progress;

static const char *const verdict_names[VERDICT_COUNT] = {
    "same", "wrong result", "the reference failed", "the device failed"};

static test_case make_case(arena *memory, const settings *s, uint64_t seed)
{
    test_case test = generate_case(memory, seed);
    if (s->overrides_optimizations)
        test.optimizations = s->optimizations;
    if (s->is_portable)
        make_case_portable(memory, &test);
    if (s->is_single)
        make_case_single(memory, &test);
    return test;
}

static const char *isa_of(const settings *s, uint64_t seed)
{
    return s->isas[seed % s->isa_count];
}

/* NULL if the device is not there. The cpu driver reads the variable when it opens. */
static weft_context *open_device(const char *name, const char *isa)
{
    if (isa)
        setenv("WEFT_CPU_ISA", isa, 1);
    weft_context *context = create_uncached_context();
    const weft_device *device = NULL;
    if (context && weft_context_find_device(context, name, &device) == WEFT_OK)
        return context;
    weft_context_destroy(context);
    return NULL;
}

static const char *describe_case(arena *memory, const settings *s, const test_case *test)
{
    const char *isa = isa_of(s, test->seed);
    text out = {.memory = memory};
    text_print(&out, "// --seed %" PRIu64 " --device %s%s%s%s%s --opt %s\n//", test->seed,
               s->device, isa ? " --isa " : "", isa ? isa : "", s->is_portable ? " --portable" : "",
               s->is_single ? " --single" : "", optimization_list(memory, test->optimizations));
    for (uint32_t axis = 0; axis < test->range.dimensions; axis++)
        text_print(&out, " %c: global %" PRIu64 ", local %u, offset %" PRIu64 ";", "xyz"[axis],
                   test -> range.global[axis], test->range.local[axis], test->range.offset[axis]);
    for (size_t i = 0; i < test->arguments.count; i++) {
        const test_argument *argument = &test->arguments.items[i];
        if (argument->kind == WEFT_ARG_VALUE && argument->type == WEFT_TYPE_INT)
            text_print(&out, " %s = %d;", argument->name, *(const int32_t *)argument->data);
    }
    return out.data;
}

static void report_failure(arena *memory, const settings *s, const test_case *test,
                           const char *kind, const char *detail)
{
    const char *description = describe_case(memory, s, test);
    const char *path = arena_format(memory, "seed-%" PRIu64 ".cl", test->seed);
    /* The description goes last, so that line numbers in messages hold. */
    FILE *file = fopen(path, "w");
    bool is_saved = file && fprintf(file, "%s%s\n", test->source, description) > 0;
    is_saved = file && fclose(file) == 0 && is_saved;
    printf("FAIL seed %" PRIu64 ": %s: %s\n%s\n// %s %s\n", test->seed, kind, detail, description,
           is_saved ? "saved as" : "could not be saved as", path);
    (void)fflush(stdout);
}

static const char *describe_exit(arena *memory, int status)
{
    if (WIFEXITED(status))
        return arena_format(memory, "exit status %d", WEXITSTATUS(status));
    return WTERMSIG(status) == SIGALRM ? "it did not finish" : strsignal(WTERMSIG(status));
}

static pid_t start_process(void)
{
    (void)fflush(stdout);
    pid_t child = fork();
    if (child < 0) {
        perror("fork");
        exit(EXIT_FAILURE);
    }
    return child;
}

/* ---- A range of seeds ---- */

static uint64_t share_of(const settings *s, uint64_t job)
{
    return (s->count + s->jobs - 1 - job) / s->jobs;
}

static uint64_t next_seed(const settings *s, const progress *jobs, uint64_t job)
{
    return s->first + job + jobs[job].done * s->jobs;
}

static void work(const settings *s, progress *jobs, uint64_t job)
{
    weft_context *contexts[MAX_ISAS] = {0};
    for (; jobs[job].done < share_of(s, job); jobs[job].done++) {
        uint64_t seed = next_seed(s, jobs, job);
        alarm(CASE_SECONDS);
        weft_context **context = &contexts[seed % s->isa_count];
        if (!*context)
            *context = open_device(s->device, isa_of(s, seed));
        arena memory = {0};
        test_case test = make_case(&memory, s, seed);
        const char *detail = NULL;
        verdict result = judge_case(&memory, *context, s->device, &test, &detail);
        if (result != VERDICT_SAME) {
            report_failure(&memory, s, &test, verdict_names[result], detail);
            jobs[job].failures++;
        }
        arena_free(&memory);
    }
    for (size_t i = 0; i < s->isa_count; i++)
        weft_context_destroy(contexts[i]);
}

static void start_worker(const settings *s, progress *jobs, uint64_t job)
{
    pid_t worker = start_process();
    if (worker == 0) {
        work(s, jobs, job);
        exit(EXIT_SUCCESS);
    }
    jobs[job].worker = worker;
}

static void recover_worker(const settings *s, progress *jobs, uint64_t job, int status)
{
    arena memory = {0};
    jobs[job].failures++;
    if (jobs[job].done == share_of(s, job)) {
        printf("FAIL after the last seed: %s\n", describe_exit(&memory, status));
        arena_free(&memory);
        return;
    }
    test_case test = make_case(&memory, s, next_seed(s, jobs, job));
    report_failure(&memory, s, &test, "crash", describe_exit(&memory, status));
    arena_free(&memory);
    jobs[job].done++;
    start_worker(s, jobs, job);
}

static int compare_seeds(const settings *s)
{
    progress *jobs = mmap(NULL, s->jobs * sizeof *jobs, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (jobs == MAP_FAILED) {
        perror("mmap");
        return EXIT_FAILURE;
    }
    for (uint64_t job = 0; job < s->jobs; job++)
        start_worker(s, jobs, job);
    int status = 0;
    for (pid_t ended; (ended = wait(&status)) > 0;) {
        for (uint64_t job = 0; job < s->jobs; job++) {
            if (jobs[job].worker == ended && status != 0)
                recover_worker(s, jobs, job, status);
        }
    }
    uint64_t done = 0, failures = 0;
    for (uint64_t job = 0; job < s->jobs; job++) {
        done += jobs[job].done;
        failures += jobs[job].failures;
    }
    printf("%" PRIu64 " kernels on %s", done, s->device);
    for (size_t i = 0; i < s->isa_count && s->isas[i]; i++)
        printf(" %s", s->isas[i]);
    printf(": %" PRIu64 " failed\n", failures);
    return failures || done != s->count ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* ---- Shrinking ---- */

typedef struct failure {
    const settings *settings;
    int status; /* As wait() gives it, where a verdict is the exit status. */
} failure;

static int judge_in_child(const settings *s, const test_case *test, bool reports)
{
    pid_t child = start_process();
    if (child == 0) {
        alarm(SHRINKING_SECONDS);
        arena memory = {0};
        const char *detail = NULL;
        weft_context *context = open_device(s->device, isa_of(s, test->seed));
        verdict result = judge_case(&memory, context, s->device, test, &detail);
        if (reports && result != VERDICT_SAME)
            report_failure(&memory, s, test, verdict_names[result], detail);
        _exit((int)result);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return status;
}

static bool fails_alike(const test_case *test, void *data)
{
    const failure *original = data;
    return judge_in_child(original->settings, test, false) == original->status;
}

static int shrink(arena *memory, const settings *s, test_case *test)
{
    failure original = {s, judge_in_child(s, test, true)};
    if (original.status == 0) {
        printf("Seed %" PRIu64 " does not fail.\n", test->seed);
        return EXIT_SUCCESS;
    }
    /* Any cut that breaks the kernel would fail in that same way. */
    if (WIFEXITED(original.status) && WEXITSTATUS(original.status) == VERDICT_REFERENCE_FAILED)
        return EXIT_FAILURE;
    shrink_case(memory, test, fails_alike, &original);
    printf("%s", test->source);
    int status = judge_in_child(s, test, true);
    if (WIFSIGNALED(status))
        report_failure(memory, s, test, "crash", describe_exit(memory, status));
    return EXIT_FAILURE;
}

/* ---- Options ---- */

static bool read_number(const char *digits, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(digits, &end, 10);
    return *digits >= '0' && *digits <= '9' && !*end && !errno;
}

static bool read_option(settings *s, int option)
{
    switch (option) {
    case 's':
        s->count = 1;
        return read_number(optarg, &s->first);
    case 'f':
        return read_number(optarg, &s->first);
    case 'c':
        return read_number(optarg, &s->count) && s->count > 0;
    case 'j':
        return read_number(optarg, &s->jobs) && s->jobs > 0 && s->jobs <= MAX_JOBS;
    case 'd':
        s->device = optarg;
        return true;
    case 'i':
        return setenv("WEFT_CPU_ISA", optarg, 1) == 0;
    case 'o':
        s->overrides_optimizations = true;
        return weft_optimizations_parse(optarg, &s->optimizations) == WEFT_OK;
    case 'b':
        return s->is_portable = true;
    case 'g':
        return s->is_single = true;
    case 'p':
        return s->prints = true;
    case 'k':
        return s->shrinks = true;
    default:
        return false;
    }
}

static bool read_options(settings *s, int argc, char **argv)
{
    static const struct option options[] = {
        {"first", required_argument, NULL, 'f'},  {"count", required_argument, NULL, 'c'},
        {"seed", required_argument, NULL, 's'},   {"jobs", required_argument, NULL, 'j'},
        {"device", required_argument, NULL, 'd'}, {"isa", required_argument, NULL, 'i'},
        {"opt", required_argument, NULL, 'o'},    {"print", no_argument, NULL, 'p'},
        {"shrink", no_argument, NULL, 'k'},       {"portable", no_argument, NULL, 'b'},
        {"single", no_argument, NULL, 'g'},       {0}};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (!read_option(s, option))
            return false;
    }
    return optind == argc;
}

/* Asks in a child, since workers cannot use a driver that started before they were forked. */
static void add_isa_if_present(settings *s, const char *isa)
{
    pid_t child = start_process();
    if (child == 0)
        _exit(open_device(s->device, isa) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = 0;
    if (waitpid(child, &status, 0) == child && status == 0)
        s->isas[s->isa_count++] = isa;
}

static void find_isas(settings *s)
{
    static const char *const known[MAX_ISAS] = {"sse4", "avx2", "avx512", "neon"};
    const char *chosen = getenv("WEFT_CPU_ISA");
    if (strncmp(s->device, "cpu", 3) != 0) {
        add_isa_if_present(s, NULL);
        return;
    }
    bool wanted[MAX_ISAS];
    for (size_t i = 0; i < MAX_ISAS; i++)
        wanted[i] = !chosen || strcmp(chosen, known[i]) == 0;
    for (size_t i = 0; i < MAX_ISAS; i++) {
        if (wanted[i])
            add_isa_if_present(s, known[i]);
    }
}

int main(int argc, char **argv)
{
    settings s = {.count = USUAL_COUNT, .jobs = 2, .device = "cpu"};
    if (!read_options(&s, argc, argv)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    find_isas(&s);
    if (!s.isa_count) {
        weft_context_destroy(open_device(s.device, NULL));
        (void)fprintf(stderr, "'%s' is not available with any instruction set asked for. %s\n",
                      s.device, weft_error_message());
        return EXIT_FAILURE;
    }
    if (!s.prints && !s.shrinks)
        return compare_seeds(&s);
    arena memory = {0};
    test_case test = make_case(&memory, &s, s.first);
    int status = EXIT_SUCCESS;
    if (s.prints)
        printf("%s%s\n", test.source, describe_case(&memory, &s, &test));
    else
        status = shrink(&memory, &s, &test);
    arena_free(&memory);
    return status;
}
