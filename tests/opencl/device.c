/* What only a real device shows, and `weft conform` does not look at. */
#include <weft/weft.h>

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>

enum { THREADS = 4, LAUNCHES = 50, ITEMS = 64 };

#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

typedef struct worker {
    const weft_kernel *kernel;
    weft_queue *queue;
    weft_buffer *sums;
    int32_t amount;
    weft_status status;
} worker;

static const char source[] = "kernel void add(global int *sums, int n)\n"
                             "{\n"
                             "    sums[get_global_id(0)] += n;\n"
                             "}\n"
                             "kernel void large(global int *sums, int n)\n"
                             "{\n"
                             "    int squares[30000];\n"
                             "    for (int i = 0; i < 30000; i++)\n"
                             "        squares[i] = i * i + get_global_id(0);\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    sums[get_global_id(0)] = squares[n];\n"
                             "}\n";

static weft_context *context;
static const weft_device *device;

static void tear_down(void)
{
    weft_context_destroy(context);
}

TestSuite(device, .fini = tear_down);

static const weft_kernel *start(const char *cache_dir, const char *name)
{
    weft_context_options options = {.size = sizeof options, .cache_dir = cache_dir};
    OK(weft_context_create(&options, &context));
    if (weft_context_find_device(context, "opencl", &device) != WEFT_OK)
        cr_skip_test("%s", weft_error_message());
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    OK(weft_program_create(context, source, NULL, &program));
    OK(weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

static worker make_worker(const weft_kernel *kernel, int32_t amount)
{
    worker made = {kernel, .amount = amount};
    OK(weft_queue_create(context, "opencl", &made.queue));
    OK(weft_buffer_create(context, ITEMS * sizeof(int32_t), &made.sums));
    return made;
}

static weft_status prepare(const worker *w, weft_launch **launch)
{
    weft_range range = weft_range_1d(ITEMS);
    range.local[0] = ITEMS;
    weft_arg args[] = {weft_arg_buffer(w->sums), weft_arg_int(w->amount)};
    return weft_launch_create(w->queue, w->kernel, &range, args, 2, launch);
}

static void *work(void *data)
{
    worker *w = data;
    weft_launch *launch = NULL;
    w->status = prepare(w, &launch);
    for (int i = 0; i < LAUNCHES && w->status == WEFT_OK; i++)
        w->status = weft_launch_submit(launch, NULL);
    return NULL;
}

static void expect_sums(const worker *w, int32_t times)
{
    int32_t sums[ITEMS];
    OK(weft_buffer_read(w->sums, 0, sums, sizeof sums));
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(sums[i], w->amount * times);
}

Test(device, threads_that_share_a_kernel_keep_their_own_arguments)
{
    const weft_kernel *kernel = start("", "add");
    worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = make_worker(kernel, i + 1);
        cr_assert_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        cr_expect_eq(workers[i].status, WEFT_OK);
        expect_sums(&workers[i], LAUNCHES);
    }
}

Test(device, a_second_context_runs_the_saved_binary)
{
    const weft_launch_info *info = NULL;
    for (int round = 0; round < 2; round++) {
        weft_context_destroy(context);
        worker w = make_worker(start(TEST_BUILD_DIR "/test-cache", "add"), 7);
        weft_launch *launch = NULL;
        OK(prepare(&w, &launch));
        OK(weft_launch_run(launch));
        expect_sums(&w, 1);
        OK(weft_launch_describe(launch, &info));
    }
    cr_expect(info->is_cached);
}

Test(device, a_group_that_would_overflow_a_cpu_stack_is_refused)
{
    worker w = make_worker(start("", "large"), 7);
    if (!device->is_software)
        cr_skip_test("the first OpenCL device is not a CPU");
    weft_launch *launch = NULL;
    cr_expect_eq(prepare(&w, &launch), WEFT_ERROR_UNSUPPORTED);
    cr_expect_not_null(strstr(weft_error_message(), "take 7680000 bytes"), "%s",
                       weft_error_message());
}
