/* Checks that things may be destroyed at any time, and that contexts are independent. */
#include "api/conform/region.h"

#include "platform/environment.h"
#include "platform/files.h"

#include <stdio.h>
#include <string.h>

enum { BYTES = 1024 };

typedef enum part { QUEUE, PROGRAM, LAUNCH, EVENT, INPUT, PART_COUNT } part;

/* Queues work that uses one of each part, and destroys them from `first` on in steps of `step`. */
static void destroy_in_flight(check *self, region to, part first, int step)
{
    check own = check_on(self, self->device->id);
    weft_program *program = check_program(self, "commands", NULL, NULL);
    own.mix = check_find_kernel(self, program, "mix_bytes");
    region from = region_bare(self, BYTES);
    region_write(self, from, 0, BYTES);
    weft_launch *launch = region_prepare_mix(&own, to, from, first);
    weft_event *event;
    for (int round = 0; round < 20; round++) {
        MUST(weft_launch_submit(launch, round == 19 ? &event : NULL));
        region_expect_mix(to, from, first);
    }
    for (int count = 0; count < PART_COUNT; count++) {
        part next = (first + count * step) % PART_COUNT;
        weft_queue_destroy(next == QUEUE ? own.queue : NULL);
        weft_program_destroy(next == PROGRAM ? program : NULL);
        weft_launch_destroy(next == LAUNCH ? launch : NULL);
        weft_event_destroy(next == EVENT ? event : NULL);
        weft_buffer_destroy(next == INPUT ? from.buffer : NULL);
    }
}

static void any_order(check *self)
{
    region to = region_create(self, BYTES);
    for (part first = 0; first < PART_COUNT; first++) {
        destroy_in_flight(self, to, first, 1 + first % (PART_COUNT - 1));
        region_verify(self, to, "after all else that queued kernels use was destroyed");
    }
}

static void parent_first(check *self)
{
    region parent = region_bare(self, BYTES);
    region child = region_slice(self, parent, 13, 500);
    region from = region_create(self, BYTES);
    region_mix(self, parent, from, 1);
    weft_buffer_destroy(parent.buffer);
    child.whole = child.buffer;
    child.offset = 0;
    region_mix(self, child, from, 2);
    region_verify(self, child, "in a sub-buffer whose parent was destroyed");
}

static void context_in_flight(check *self)
{
    check other = check_open(self, "");
    uint8_t *memory = check_random_bytes(self, BYTES);
    region wrapped = {.expected = memcpy(check_allocate(self, BYTES), memory, BYTES),
                      .bytes = BYTES};
    MUST(weft_buffer_wrap(other.context, memory, BYTES, &wrapped.buffer));
    weft_event *event;
    region_churn(&other, wrapped, &event);
    region_fill(&other, wrapped, 8, 64, 4);
    check_close(&other);
    EXPECT(memcmp(memory, wrapped.expected, BYTES) == 0,
           "destroying a context did not leave the result of its work in wrapped memory");
}

static void second_context(check *self)
{
    region mine = region_create(self, BYTES);
    region from = region_create(self, BYTES);
    region_mix(self, mine, from, 1);
    check other = check_open(self, "");
    region theirs = region_create(&other, BYTES);
    region_mix(&other, theirs, region_create(&other, BYTES), 2);
    region_mix(self, mine, from, 3);
    region_verify(&other, theirs, "in a second context");
    check_close(&other);
    region_mix(self, mine, from, 4);
    region_verify(self, mine, "after a second context came and went");
}

static void remove_folder(void *path)
{
    (void)platform_remove_tree(path);
}

static const char *temporary_folder(check *self)
{
    const char *parent = platform_temporary_folder();
    char *path = check_allocate(self, strlen(parent) + 32);
    sprintf(path, "%s/weft-conform-XXXXXX", parent);
    int cause = platform_make_unique_folder(path);
    EXPECT(!cause, "cannot make a folder in %s: %s", parent, strerror(cause));
    check_defer(self, remove_folder, path);
    return path;
}

static int count_entry(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
    return 0;
}

static bool is_empty(const char *path)
{
    size_t count = 0;
    (void)platform_list_names(path, count_entry, &count);
    return count == 0;
}

/* Runs kernels that differ in nothing but a constant, and says how many were loaded. */
static int run_constants(check *self, const char *cache_dir, int count)
{
    check own = check_open(self, cache_dir);
    region words = region_create(&own, BYTES);
    int loaded = 0;
    for (int constant = 1; constant <= count; constant++) {
        char flag[32];
        snprintf(flag, sizeof flag, "-DCONSTANT=%d", constant);
        const weft_kernel *kernel =
            check_find_kernel(&own, check_program(&own, "commands", flag, NULL), "add_constant");
        weft_launch *launch =
            check_prepare(&own, kernel, weft_range_1d(BYTES / 4), ARGS(region_arg(words)));
        const weft_launch_info *info;
        MUST(weft_launch_describe(launch, &info));
        bool cached = info->is_cached;
        MUST(weft_launch_run(launch));
        for (size_t index = 0; index < BYTES / 4; index++)
            region_words(words)[index] += constant;
        region_verify(&own, words, "after a %s kernel added %d to each word",
                      cached ? "saved" : "new", constant);
        loaded += cached;
    }
    check_close(&own);
    return loaded;
}

static void saved_kernels(check *self)
{
    const char *cache_dir = temporary_folder(self);
    EXPECT(run_constants(self, cache_dir, 2) == 0, "a kernel was loaded from an empty cache");
    if (is_empty(cache_dir))
        check_not_applicable(self, "the plugin does not save kernels");
    int loaded = run_constants(self, cache_dir, 3);
    EXPECT(loaded == 2, "2 kernels were saved, but %d loaded", loaded);
}

const suite_entry teardown_checks[] = {
    {"teardown/any_order", any_order},
    {"teardown/parent_before_sub_buffer", parent_first},
    {"teardown/context_with_work_in_flight", context_in_flight},
    {"teardown/second_context", second_context},
    {"teardown/saved_kernels", saved_kernels},
    {"", NULL},
};
