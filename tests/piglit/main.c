/* Chooses piglit's cases, runs them, and holds the outcome against a device's known failures. */
#include "tests/piglit/execute.h"

#include "platform/files.h"
#include "platform/program.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: run [OPTION]... FOLDER...\n"
    "  --device NAME    the device to test (cpu)\n"
    "  --known FILE     its target and known failures (none may fail)\n"
    "  --jobs N         processes (2)\n"
    "  --filter GLOB    only cases whose FILE:NUMBER holds this\n"
    "  --sample N       only N cases, evenly spread\n"
    "  --failures FILE  keep here the cases that failed when they last ran\n"
    "  --rerun          only the cases in that file\n"
    "  --timeout N      seconds for one case (120)\n"
    "Exits with 77 if there are no cases or there is no such device.\n";

enum { EXIT_USAGE = 2, EXIT_SKIP = 77, MAX_PATTERN_BYTES = 512 };

typedef struct known_failure {
    const char *pattern, *cause;
    repair repair;
} known_failure;

/* How a cause ends, to ask for a repair. */
static const char *const repair_requests[REPAIR_COUNT] = {
    [REPAIR_LONGER_BUFFERS] = "Retry with longer buffers.",
    [REPAIR_GROUPS_OF_ONE] = "Retry with groups of one.",
};

typedef struct run {
    arena memory;
    execution how;
    char **folders; /* Ends with NULL. */
    const char *known_path, *failures_path, *filter;
    unsigned sample;
    bool reruns;

    double target_percent;
    word_list lacking; /* Extensions. */
    LIST(known_failure) known;
    word_list last_failures;
    outcome *outcomes; /* Of every case that is not left out. */
    size_t count;
    bool has_passed;
} run;

/* Each line is "target PERCENT", "without EXTENSION", or a pattern for FILE:NUMBER and then the
 * cause. */
static void read_known(run *r)
{
    const char *list = read_text(&r->memory, r->known_path);
    if (!list)
        arena_fail(&r->memory, WEFT_ERROR_ARGUMENT, "%s: %s", r->known_path, strerror(errno));
    word_list lines = split_lines(&r->memory, list);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        size_t length = strcspn(line, " ");
        known_failure entry = {.pattern = arena_copy(&r->memory, line, length),
                               .cause = line + length + strspn(line + length, " ")};
        for (repair change = REPAIR_NONE + 1; change < REPAIR_COUNT; change++)
            if (strstr(entry.cause, repair_requests[change]))
                entry.repair = change;
        if (!*entry.cause)
            arena_fail(&r->memory, WEFT_ERROR_ARGUMENT, "%s: %s has no cause", r->known_path, line);
        if (!strcmp(entry.pattern, "target"))
            r->target_percent = strtod(entry.cause, NULL);
        else if (!strcmp(entry.pattern, "without"))
            LIST_PUSH(&r->memory, &r->lacking, entry.cause);
        else
            LIST_PUSH(&r->memory, &r->known, entry);
    }
}

/* A pattern has '*', '?' and choices such as "@(a|b)", which are tried in turn. */
static bool matches(arena *memory, const char *pattern, const char *id)
{
    const char *start = strstr(pattern, "@("), *end = start ? strchr(start, ')') : NULL;
    if (!end)
        return platform_matches(pattern, id);
    char chosen[MAX_PATTERN_BYTES];
    for (const char *choice = start + 2; choice <= end; choice += strcspn(choice, "|)") + 1) {
        if (snprintf(chosen, sizeof chosen, "%.*s%.*s%s", (int)(start - pattern), pattern,
                     (int)strcspn(choice, "|)"), choice, end + 1) >= (int)sizeof chosen)
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "the pattern %s is too long", pattern);
        if (matches(memory, chosen, id))
            return true;
    }
    return false;
}

static const known_failure *find_known(run *r, const test_case *test)
{
    for (size_t i = 0; i < r->known.count; i++)
        if (matches(&r->memory, r->known.items[i].pattern, test->id))
            return &r->known.items[i];
    return NULL;
}

static bool failed_last_time(const run *r, const test_case *test)
{
    for (size_t i = 0; i < r->last_failures.count; i++)
        if (!strcmp(r->last_failures.items[i], test->id))
            return true;
    return false;
}

static void save_failures(run *r)
{
    text list = {.memory = &r->memory};
    for (const outcome *o = r->outcomes; o < r->outcomes + r->count; o++)
        if (o->result.verdict >= VERDICT_FAILED ||
            (o->result.verdict == VERDICT_NOT_CHOSEN && failed_last_time(r, o->test)))
            text_print(&list, "%s\n", o->test->id);
    int cause = platform_replace_file(r->failures_path, "", 0, list.data, list.length);
    if (cause)
        arena_fail(&r->memory, WEFT_ERROR_ARGUMENT, "%s: %s", r->failures_path, strerror(cause));
}

static void leave_out_if_lacking(const run *r, test_file *file)
{
    for (size_t i = 0; i < file->extensions.count; i++)
        for (size_t j = 0; j < r->lacking.count && !file->left_out; j++)
            if (!strcmp(file->extensions.items[i], r->lacking.items[j]))
                file->left_out = r->lacking.items[j];
}

static void print_left_out(const file_list *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const char *reason = files->items[i]->left_out;
        size_t cases = 0, first = i;
        for (size_t j = 0; reason && j < files->count; j++) {
            if (files->items[j]->left_out && !strcmp(files->items[j]->left_out, reason)) {
                cases += files->items[j]->cases.count;
                first = j < first ? j : first;
            }
        }
        if (cases && first == i)
            printf("Left out for %s: %zu cases\n", reason, cases);
    }
}

static void read_cases(run *r)
{
    file_list files = {0};
    for (char **folder = r->folders; *folder; folder++)
        read_folder(&r->memory, *folder, &files);
    for (size_t i = 0; i < files.count; i++)
        leave_out_if_lacking(r, files.items[i]);
    print_left_out(&files);

    size_t capacity = 0;
    for (size_t i = 0; i < files.count; i++)
        capacity += files.items[i]->cases.count;
    r->outcomes = ARENA_ARRAY(&r->memory, outcome, capacity);
    for (size_t i = 0; i < files.count; i++)
        for (size_t j = 0; !files.items[i]->left_out && j < files.items[i]->cases.count; j++)
            r->outcomes[r->count++].test = &files.items[i]->cases.items[j];
}

static void choose_cases(run *r)
{
    const char *pattern = arena_format(&r->memory, "*%s*", r->filter);
    size_t chosen = 0;
    for (size_t i = 0; i < r->count; i++) {
        outcome *o = &r->outcomes[i];
        const known_failure *known = find_known(r, o->test);
        o->repair = known ? known->repair : REPAIR_NONE;
        bool is_in_sample = !r->sample || i * r->sample % r->count < r->sample;
        if (is_in_sample && matches(&r->memory, pattern, o->test->id) &&
            (!r->reruns || failed_last_time(r, o->test))) {
            o->result.verdict = VERDICT_WAITING;
            chosen++;
        }
    }
    if (!chosen)
        arena_fail(&r->memory, WEFT_ERROR_ARGUMENT, "the options choose no case");
}

static void print_outcome(const outcome *o, const known_failure *known)
{
    if (o->result.verdict == VERDICT_PASSED && known)
        printf("PASS %s, although it is listed\n", o->test->id);
    if (o->result.verdict >= VERDICT_FAILED)
        printf("FAIL %s (%s): %s\n     cause: %s%s\n", o->test->id, o->test->name,
               o->result.message, known ? known->cause : "NOT LISTED",
               o->result.verdict == VERDICT_REPAIRED ? " It then passes." : "");
}

static void report(run *r)
{
    size_t ran = 0, passed = 0, unlisted = 0, unjudged = 0;
    size_t good_as_written = 0, repaired = 0; /* With the cases that did not run, as listed. */
    for (const outcome *o = r->outcomes; o < r->outcomes + r->count; o++) {
        const known_failure *known = find_known(r, o->test);
        print_outcome(o, known);
        bool has_run = o->result.verdict != VERDICT_NOT_CHOSEN;
        ran += has_run;
        passed += o->result.verdict == VERDICT_PASSED;
        unlisted += o->result.verdict == VERDICT_FAILED && (!known || known->repair);
        unjudged += o->result.unjudged;
        good_as_written += has_run ? o->result.verdict == VERDICT_PASSED : !known;
        repaired += has_run ? o->result.verdict == VERDICT_REPAIRED : o->repair != REPAIR_NONE;
    }
    printf("%s: ran %zu of %zu cases: %zu passed, %zu failed, %zu of them not as listed; "
           "%zu elements unjudged\n",
           r->how.device, ran, r->count, passed, ran - passed, unlisted, unjudged);
    double percent = 100.0 * (double)(good_as_written + repaired) / (double)r->count;
    printf("%s is %.2f%% as written",
           ran < r->count ? "If the other cases do as listed, the rate" : "The rate",
           100.0 * (double)good_as_written / (double)r->count);
    if (repaired)
        printf(", and %.2f%% with the %zu that pass when retried", percent, repaired);
    printf(". The target is %g%%.\n", r->target_percent);
    r->has_passed = !unlisted && percent >= r->target_percent;
}

static void run_suite(void *data)
{
    run *r = data;
    if (r->known_path)
        read_known(r);
    const char *last_failures = r->failures_path ? read_text(&r->memory, r->failures_path) : NULL;
    if (last_failures)
        r->last_failures = split_lines(&r->memory, last_failures);
    read_cases(r);
    choose_cases(r);
    require_device(&r->memory, &r->how);
    execute_cases(&r->memory, &r->how, r->outcomes, r->count);
    report(r);
    if (r->failures_path)
        save_failures(r);
}

static bool read_count(const char *word, unsigned *count)
{
    char *end;
    long value = strtol(word, &end, 10);
    *count = (unsigned)value;
    return !*end && value > 0 && value <= INT16_MAX;
}

static bool read_option(run *r, int option)
{
    switch (option) {
    case 'd':
        r->how.device = optarg;
        return true;
    case 'k':
        r->known_path = optarg;
        return true;
    case 'j':
        return read_count(optarg, &r->how.jobs);
    case 'g':
        r->filter = optarg;
        return true;
    case 's':
        return read_count(optarg, &r->sample);
    case 'f':
        r->failures_path = optarg;
        return true;
    case 'r':
        r->reruns = true;
        return true;
    case 't':
        return read_count(optarg, &r->how.timeout_seconds);
    default:
        return false;
    }
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},
        {"known", required_argument, NULL, 'k'},
        {"jobs", required_argument, NULL, 'j'},
        {"filter", required_argument, NULL, 'g'},
        {"sample", required_argument, NULL, 's'},
        {"failures", required_argument, NULL, 'f'},
        {"rerun", no_argument, NULL, 'r'},
        {"timeout", required_argument, NULL, 't'},
        {0},
    };
    if (!platform_start_program(&argc, &argv))
        return EXIT_USAGE;
    if (argc == 3 && !strcmp(argv[1], WORKER_OPTION))
        return work_on_batch(argv[2]);
    run r = {.how = {"cpu", 2, 120}, .filter = "", .target_percent = 100};
    bool is_valid = true;
    for (int option; is_valid && (option = getopt_long(argc, argv, "", options, NULL)) != -1;)
        is_valid = read_option(&r, option);
    if (!is_valid || optind == argc) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }
    r.folders = argv + optind;

    weft_status status = arena_run(&r.memory, run_suite, &r);
    arena_free(&r.memory);
    if (status == WEFT_OK)
        return r.has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
    (void)fprintf(stderr, "piglit: %s\n", r.memory.message);
    return status == WEFT_ERROR_NOT_FOUND ? EXIT_SKIP : EXIT_USAGE;
}
