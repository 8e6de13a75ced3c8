/* Runs one check, and undoes all that it made however it ends. */
#include "api/conform/check.h"

#include "api/formats/fill.h"

#include "platform/clock.h"
#include "platform/memory.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 128 };

typedef struct deferred {
    struct deferred *next;
    void (*undo)(void *);
    void *thing;
} deferred;

typedef struct trial {
    jmp_buf end;
    suite_result *result;
    deferred *deferred; /* The latest first. */
    deferred *memory;   /* Freed last, because a context may use it until it is destroyed. */
    uint64_t random_count;
    char printed[8192];
    atomic_size_t printed_bytes;
} trial;

#define SET_DETAIL(self, pattern)                                                                  \
    do {                                                                                           \
        suite_result *result = (self)->trial->result;                                              \
        va_list values;                                                                            \
        va_start(values, pattern);                                                                 \
        vsnprintf(result->detail, sizeof result->detail, pattern, values);                         \
        va_end(values);                                                                            \
    } while (0)

static _Noreturn void end_with(check *self, verdict outcome)
{
    self->trial->result->verdict = outcome;
    longjmp(self->trial->end, 1);
}

void check_fail(check *self, const char *pattern, ...)
{
    SET_DETAIL(self, pattern);
    end_with(self, VERDICT_FAILED);
}

void check_not_applicable(check *self, const char *pattern, ...)
{
    SET_DETAIL(self, pattern);
    end_with(self, VERDICT_NOT_APPLICABLE);
}

void check_note(check *self, const char *pattern, ...)
{
    SET_DETAIL(self, pattern);
}

void check_succeeded(check *self, weft_status status, const char *call)
{
    EXPECT(status == WEFT_OK, "%.*s failed: %s", (int)strcspn(call, "("), call,
           weft_error_message());
}

void check_refused(check *self, weft_status status, weft_status wanted, const char *what)
{
    EXPECT(status != WEFT_OK, "%s was accepted", what);
    EXPECT(status == wanted, "%s was refused with status %d, not %d: %s", what, status, wanted,
           weft_error_message());
}

void check_refused_flag(check *self, weft_status status, weft_features flag)
{
    const char *name = weft_feature_name(flag);
    check_refused(self, status, WEFT_ERROR_UNSUPPORTED, "the use of a flag that is not claimed");
    EXPECT(strstr(weft_error_message(), name), "a refusal does not name %s: %s", name,
           weft_error_message());
    check_note(self, "not claimed, and refused for lack of %s", name);
}

void check_needs(check *self, weft_features features)
{
    weft_features lacking = features & ~self->device->features;
    if (lacking)
        check_not_applicable(self, "the device does not claim %s",
                             weft_feature_name(lacking & -lacking));
}

static void add_deferred(check *self, deferred **list, void (*undo)(void *), void *thing)
{
    deferred *added = malloc(sizeof *added);
    if (!added) {
        undo(thing);
        check_fail(self, "not enough memory");
    }
    *added = (deferred){*list, undo, thing};
    *list = added;
}

static void undo_all(deferred *list)
{
    for (deferred *next; list; list = next) {
        next = list->next;
        list->undo(list->thing);
        free(list);
    }
}

void check_defer(check *self, void (*undo)(void *), void *thing)
{
    add_deferred(self, &self->trial->deferred, undo, thing);
}

void *check_allocate(check *self, size_t bytes)
{
    void *memory = platform_allocate_aligned(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
    EXPECT(memory, "not enough memory");
    add_deferred(self, &self->trial->memory, platform_free_aligned, memory);
    return memset(memory, 0, bytes);
}

uint64_t check_random(check *self)
{
    return fill_random_bits(0, self->trial->random_count++);
}

void *check_random_bytes(check *self, size_t bytes)
{
    size_t count = bytes / sizeof(uint64_t) + 1;
    uint64_t *words = check_allocate(self, count * sizeof *words);
    for (size_t index = 0; index < count; index++)
        words[index] = check_random(self);
    return words;
}

static void on_print(void *user, const char *text, size_t bytes)
{
    trial *running = user;
    size_t start = atomic_fetch_add(&running->printed_bytes, bytes);
    if (start + bytes < sizeof running->printed)
        memcpy(running->printed + start, text, bytes);
}

const char *check_printed(check *self)
{
    return self->trial->printed;
}

static void destroy_context(void *context)
{
    weft_context_destroy(context);
}

check check_on(check *self, const char *selector)
{
    check other = *self;
    MUST(weft_context_find_device(self->context, selector, &other.device));
    MUST(weft_queue_create(self->context, selector, &other.queue));
    return other;
}

check check_open(check *self, const char *cache_dir)
{
    check other = {.trial = self->trial, .name = self->name, .options = self->options};
    weft_context_options options = {
        .size = sizeof options,
        .cache_dir = cache_dir,
        .log = self->options->log,
        .print = on_print,
        .print_user = self->trial,
    };
    MUST(weft_context_create(&options, &other.context));
    check_defer(self, destroy_context, other.context);
    return check_on(&other, self->options->device);
}

void check_close(check *self)
{
    for (deferred *each = self->trial->deferred; each; each = each->next)
        if (each->thing == self->context)
            each->thing = NULL;
    weft_context_destroy(self->context);
}

weft_program *check_program(check *self, const char *file, const char *flag,
                            const char *optimizations)
{
    const conform_source *source = conform_sources;
    while (source->name && strcmp(source->name, file) != 0)
        source++;
    EXPECT(source->name, "the suite has no file %s.cl", file);
    char name[64];
    snprintf(name, sizeof name, "%s.cl", file);
    weft_program_options options = {.size = sizeof options,
                                    .name = name,
                                    .flags = (const char *[]){flag, NULL},
                                    .optimizations = optimizations};
    weft_program *program;
    MUST(weft_program_create(self->context, source->text, &options, &program));
    return program;
}

const weft_kernel *check_find_kernel(check *self, weft_program *program, const char *name)
{
    const weft_kernel *kernel;
    MUST(weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

const weft_kernel *check_kernel(check *self, const char *file, const char *name)
{
    return check_find_kernel(self, check_program(self, file, NULL, NULL), name);
}

weft_range range_in_groups(uint64_t groups, uint32_t group_items)
{
    weft_range range = weft_range_1d(groups * group_items);
    range.local[0] = group_items;
    return range;
}

weft_status check_try_prepare(check *self, const weft_kernel *kernel, weft_range range,
                              arg_list args, weft_launch **launch)
{
    char *source;
    if (strcmp(self->device->id, self->options->device) == 0 &&
        weft_queue_emit(self->queue, kernel, &range, args.args, args.count, &source) == WEFT_OK) {
        weft_text_destroy(self->trial->result->source);
        self->trial->result->source = source;
    }
    return weft_launch_create(self->queue, kernel, &range, args.args, args.count, launch);
}

weft_launch *check_prepare(check *self, const weft_kernel *kernel, weft_range range, arg_list args)
{
    weft_launch *launch;
    EXPECT(check_try_prepare(self, kernel, range, args, &launch) == WEFT_OK, "%s",
           weft_error_message());
    return launch;
}

void check_run(check *self, const weft_kernel *kernel, weft_range range, arg_list args)
{
    weft_launch *launch = check_prepare(self, kernel, range, args);
    MUST(weft_launch_run(launch));
    weft_launch_destroy(launch);
}

static void attempt(trial *running, const suite_entry *entry, const suite_options *options)
{
    if (setjmp(running->end))
        return;
    check root = {.trial = running, .name = entry->name, .options = options};
    /* No cache, or a plugin that has been rebuilt would be given its old kernels. */
    check first = check_open(&root, "");
    entry->run(&first);
    check_succeeded(&first, weft_queue_finish(first.queue), "a queued command");
}

void suite_run(const suite_entry *entry, const suite_options *options, suite_result *result)
{
    *result = (suite_result){.verdict = VERDICT_PASSED};
    trial running = {.result = result};
    double began = platform_seconds();
    attempt(&running, entry, options);
    undo_all(running.deferred);
    undo_all(running.memory);
    result->seconds = platform_seconds() - began;
    if (result->verdict != VERDICT_FAILED) {
        weft_text_destroy(result->source);
        result->source = NULL;
    }
}
