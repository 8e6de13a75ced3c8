/* A million launches of every kind on one context must leave the process as large as it was. */
#include "tests/faults/scenes.h"

#include <dirent.h>
#include <malloc.h>
#include <unistd.h>

TestSuite(soak, .init = set_stage, .fini = tear_down, .timeout = 3600);

enum {
    LAUNCHES = 1000000,
    STAGES = 10, /* The first warms up. */
    ITEMS = 8,
    /* A leak of the smallest block in one launch of 400 would pass this. */
    HEAP_SLACK = 64 << 10,
    RESIDENT_SLACK = 2 << 20
};

typedef struct footprint {
    long heap, resident, descriptors, threads;
} footprint;

static long count_entries(const char *path)
{
    long count = 0;
    DIR *folder = opendir(path);
    cr_assert(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += *entry->d_name != '.';
    closedir(folder);
    return count;
}

static footprint measure(void)
{
    char sizes[200];
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(sizes, sizeof sizes, file) && fclose(file) == 0);
    struct mallinfo2 heap = mallinfo2();
    return (footprint){(long)(heap.uordblks + heap.hblkhd),
                       strtol(strchr(sizes, ' '), NULL, 10) * getpagesize(),
                       count_entries("/proc/self/fd"), count_entries("/proc/self/task")};
}

typedef struct lane {
    const char *device;
    weft_queue *queue;
    weft_launch *launch;
} lane;

static const weft_kernel *add;
static weft_buffer *total;

static void add_once(weft_queue *queue, weft_buffer *buffer)
{
    OK(weft_queue_launch(queue, add, RANGE(ITEMS), ARGS(weft_arg_buffer(buffer), weft_arg_int(1)),
                         NULL));
}

/* Each way makes one launch, which adds 1 to the total. */
static void launch_one(const lane *on, int number)
{
    weft_event *event = NULL;
    weft_buffer *made = NULL;
    if (number % 997 == 0) {
        weft_queue *queue = make_queue(on->device);
        add_once(queue, total);
        weft_queue_destroy(queue);
    } else if (number % 5 == 0) {
        OK(weft_launch_run(on->launch));
    } else if (number % 5 == 1) {
        OK(weft_launch_submit(on->launch, NULL));
    } else if (number % 5 == 2) {
        OK(weft_launch_submit(on->launch, &event));
        OK(weft_event_wait(event, NULL));
    } else if (number % 5 == 3) {
        add_once(on->queue, made = slice_ints(total, 0, ITEMS));
    } else {
        made = make_buffer(ITEMS * sizeof(int));
        OK(weft_queue_copy(on->queue, made, 0, total, 0, ITEMS * sizeof(int), NULL));
        add_once(on->queue, made);
        OK(weft_queue_copy(on->queue, total, 0, made, 0, ITEMS * sizeof(int), &event));
    }
    weft_event_destroy(event);
    weft_buffer_destroy(made);
}

/* Programs, routines and plans come and go between the launches. */
static void play_scenes(const char *device)
{
    static scene *const scenes[] = {scene_devices,  scene_launch,  scene_buffers,
                                    scene_sequence, scene_routine, scene_pipeline};
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        play(scenes[i], &(player){.device = device, .other = "gpu:1"});
}

Test(soak, a_million_launches_leave_the_process_flat)
{
    require_cpu();
    /* Or each thread's heap would keep as much as the largest block that it has freed. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    OK(open_context());
    add = make_kernel(add_source);
    total = make_ints(ITEMS, 0);
    lane lanes[] = {{.device = "cpu"}, {.device = "auto"}, {.device = "gpu"}};
    for (size_t i = 0; i < COUNT_OF(lanes); i++) {
        lanes[i].queue = make_queue(lanes[i].device);
        lanes[i].launch = make_add(lanes[i].queue, total, 1);
    }
    footprint first = {0}, now = {0};
    printf("Launches  Heap, KiB  Resident, KiB  Descriptors  Threads\n");
    for (int done = 0; done < LAUNCHES;) {
        const lane *on = &lanes[(size_t)done / 7 % COUNT_OF(lanes)];
        if (done % 5000 == 0)
            play_scenes(on->device);
        launch_one(on, done);
        if (++done % (LAUNCHES / STAGES))
            continue;
        expect_ints(total, done);
        now = measure();
        first = first.threads ? first : now;
        printf("%8d %10ld %14ld %12ld %8ld\n", done, now.heap >> 10, now.resident >> 10,
               now.descriptors, now.threads);
    }
    cr_expect_leq(now.heap, first.heap + HEAP_SLACK);
    cr_expect_leq(now.resident, first.resident + RESIDENT_SLACK);
    cr_expect_eq(now.descriptors, first.descriptors);
    /* A queue's thread and the pool's two start when they are first needed. */
    cr_expect_leq(now.threads, first.threads + (long)COUNT_OF(lanes) + 2);
}
