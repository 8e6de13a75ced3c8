/* The self-test of a device whose plugin has never met its hardware: one small kernel, with a
 * write, a copy, a fill and a read around it, whose answers C works out. It shows that a device is
 * not plainly broken. `weft conform` is the thorough check.
 *
 * Right or wrong answers are kept in the cache. An error may pass, so it lasts only as long as the
 * context. */
#include "core/command.h"
#include "core/stored.h"

#include "compiler/ir/ir.h"
#include "platform/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, WIDTH = 128, HEIGHT = 2, ITEMS = WIDTH * HEIGHT, MAX_LANES = 64 };
enum { SALT = 0x5bd1e995, FILLED = 0x01020304, SCALE = 3, SLICE_OFFSET = 20 };

static const char source[] =
    "kernel void self_test(global const uint *inputs, global uint *words, global uchar *bytes,\n"
    "                      global uint *total, local uint *shared, uint salt, float scale)\n"
    "{\n"
    "    uint id = get_global_id(1) * get_global_size(0) + get_global_id(0);\n"
    "    uint x = inputs[id], sum = 1;\n"
    "    shared[get_local_id(0)] = x;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint i = 0; i < (x >> 29); i++)\n"
    "        sum = sum * x + i;\n"
    "    words += 5 * id;\n"
    "    words[0] = x ^ salt;\n"
    "    words[1] = (int)x / (int)(id + 3) + ((int)x >> 5) + mul_hi(x, salt);\n"
    "    words[2] = as_uint((float)(x >> 8 | 0xc00000) * scale);\n"
    "    words[3] = sum;\n"
    "    words[4] = shared[get_local_size(0) - 1 - get_local_id(0)];\n"
    "    bytes[id] = x >> 8;\n"
    "    atomic_add(total, x);\n"
    "}\n";

static const char *const word_subjects[] = {"arguments and transfers", "integer arithmetic",
                                            "float arithmetic", "a loop",
                                            "local memory and a barrier"};

/* One buffer, of which the kernel is given slices. */
typedef struct sheet {
    char before[SLICE_OFFSET];
    uint32_t words[ITEMS][COUNT_OF(word_subjects)];
    uint8_t bytes[ITEMS];
    uint32_t total;
    uint32_t copied[ITEMS], written[ITEMS];
} sheet;

static uint32_t input_of(uint32_t id)
{
    return (id + 1) * UINT32_C(0x9e3779b9);
}

static void work_out(uint32_t id, uint32_t lanes, uint32_t *words)
{
    uint32_t x = input_of(id), sum = 1;
    for (uint32_t i = 0; i < x >> 29; i++)
        sum = sum * x + i;
    /* 26 bits, rounded to a float's 24 by hand, whatever this thread's rounding mode. */
    uint32_t product = (x >> 8 | 0xc00000) * SCALE;
    float rounded = (float)((product + 1 + (product >> 2 & 1)) & ~UINT32_C(3));
    words[0] = x ^ SALT;
    words[1] = (uint32_t)((int32_t)x / (int32_t)(id + 3)) + (uint32_t)((int32_t)x >> 5) +
               (uint32_t)((uint64_t)x * SALT >> 32);
    memcpy(&words[2], &rounded, sizeof rounded);
    words[3] = sum;
    words[4] = input_of(id ^ (lanes - 1));
}

/* Keeps the first difference. */
static void compare(const char *subject, uint32_t got, uint32_t wanted, self_test_outcome *outcome)
{
    if (got != wanted && !*outcome->fault)
        (void)snprintf(outcome->fault, sizeof outcome->fault,
                       "its self-test of %s gave 0x%" PRIx32 ", not 0x%" PRIx32, subject, got,
                       wanted);
}

static void mark(const sheet *answers, uint32_t lanes, self_test_outcome *outcome)
{
    uint32_t total = FILLED;
    for (uint32_t id = 0; id < ITEMS; id++) {
        uint32_t words[COUNT_OF(word_subjects)];
        work_out(id, lanes, words);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            compare(word_subjects[i], answers->words[id][i], words[i], outcome);
        compare("byte stores", answers->bytes[id], input_of(id) >> 8 & 0xff, outcome);
        total += input_of(id);
    }
    compare("atomics", answers->total, total, outcome);
}

/* What a test makes, so that one place can destroy it. */
typedef struct apparatus {
    weft_queue *queue;
    weft_program *program;
    weft_buffer *whole, *slices[4];
    sheet answers;
} apparatus;

static weft_status prepare_buffers(weft_context *context, apparatus *made)
{
    static const size_t starts[] = {offsetof(sheet, words), offsetof(sheet, bytes),
                                    offsetof(sheet, total), offsetof(sheet, copied),
                                    offsetof(sheet, written)};
    TRY(weft_buffer_create(context, sizeof(sheet), &made->whole));
    for (size_t i = 0; i < COUNT_OF(made->slices); i++)
        TRY(weft_buffer_slice(made->whole, starts[i], starts[i + 1] - starts[i], &made->slices[i]));
    for (uint32_t id = 0; id < ITEMS; id++)
        made->answers.written[id] = input_of(id);
    TRY(weft_buffer_write(made->whole, 0, &made->answers, sizeof(sheet)));
    TRY(weft_queue_copy(made->queue, made->whole, offsetof(sheet, copied), made->whole,
                        offsetof(sheet, written), sizeof made->answers.written, NULL));
    uint32_t pattern = FILLED;
    return weft_queue_fill(made->queue, made->whole, 0, offsetof(sheet, copied), &pattern,
                           sizeof pattern, NULL);
}

static weft_status run(weft_context *context, device *tested, uint32_t lanes, apparatus *made)
{
    const weft_kernel *kernel = NULL;
    TRY(queue_create(context, &(device_choice){tested, "it is being tested"}, NULL, &made->queue));
    TRY(weft_program_create(context, source, NULL, &made->program));
    TRY(weft_program_find_kernel(made->program, NULL, &kernel));
    TRY(prepare_buffers(context, made));
    weft_range range = weft_range_2d(WIDTH, HEIGHT);
    range.local[0] = lanes;
    range.local[1] = 1;
    weft_arg args[] = {weft_arg_buffer(made->slices[3]),
                       weft_arg_buffer(made->slices[0]),
                       weft_arg_buffer(made->slices[1]),
                       weft_arg_buffer(made->slices[2]),
                       weft_arg_local(lanes * sizeof(uint32_t)),
                       weft_arg_uint(SALT),
                       weft_arg_float(SCALE)};
    TRY(weft_queue_launch(made->queue, kernel, &range, args, COUNT_OF(args), NULL));
    TRY(weft_queue_finish(made->queue));
    return weft_buffer_read(made->whole, 0, &made->answers, sizeof(sheet));
}

/* Fails if there are no answers to mark. */
static weft_status take_test(weft_context *context, device *tested, self_test_outcome *outcome)
{
    apparatus *made = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    uint32_t lanes = MAX_LANES;
    while (lanes > tested->info.max_group_items || lanes > tested->info.max_group_size[0])
        lanes /= 2;
    weft_status status = run(context, tested, lanes, made);
    if (status == WEFT_OK)
        mark(&made->answers, lanes, outcome);
    else
        (void)snprintf(outcome->fault, sizeof outcome->fault, "its self-test did not run: %s",
                       weft_error_message());
    weft_queue_destroy(made->queue);
    for (size_t i = 0; i < COUNT_OF(made->slices); i++)
        weft_buffer_destroy(made->slices[i]);
    weft_buffer_destroy(made->whole);
    weft_program_destroy(made->program);
    free(made);
    return status;
}

/* The file is named for the hardware, so that a new driver's outcome replaces the old. */
static char *make_path(const weft_context *context, const device *tested)
{
    const char *parts[] = {tested->id, tested->info.name, tested->info.pci_address, tested->uuid};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = stored_hash_text(hash, parts[i]);
    return platform_format("%s/self-tests/%s.%016" PRIx64, context->cache_folder,
                           tested->info.plugin, hash);
}

static uint64_t hash_software(const device *tested)
{
    const uint64_t file[] = {tested->plugin->file.bytes, tested->plugin->file.changed};
    uint64_t hash = stored_hash_text(stored_hash(0, file, sizeof file), ir_build_id);
    return stored_hash_text(hash, tested->info.driver);
}

/* Only a lack of memory is an error, since it says nothing about the device. */
static weft_status find_outcome(weft_context *context, device *tested, self_test_outcome *outcome)
{
    char *path = context->cache_folder ? make_path(context, tested) : NULL;
    uint64_t software = hash_software(tested);
    weft_status status = WEFT_OK;
    if (!path || !stored_read(path, FORMAT_VERSION, outcome, sizeof *outcome) ||
        outcome->software != software) {
        *outcome = (self_test_outcome){.software = software};
        status = take_test(context, tested, outcome);
        if (path && status == WEFT_OK)
            (void)stored_write(path, FORMAT_VERSION, outcome, sizeof *outcome);
    }
    free(path);
    return status == WEFT_ERROR_MEMORY ? status : WEFT_OK;
}

static weft_status test_once(weft_context *context, device *tested)
{
    if (tested->is_tested)
        return WEFT_OK;
    self_test_outcome outcome;
    TRY(find_outcome(context, tested, &outcome));
    pthread_mutex_lock(&context->driver_lock);
    tested->self_test = outcome;
    tested->is_tested = true;
    context->device_changes++;
    pthread_mutex_unlock(&context->driver_lock);
    if (*outcome.fault)
        context_log(context, WEFT_LOG_WARNING,
                    "%s is used only if it is named: %s. `weft conform --device %s` shows more",
                    tested->id, outcome.fault, tested->id);
    return WEFT_OK;
}

weft_status device_self_test(weft_context *context, device *tested, bool *passed)
{
    *passed = true;
    if (!tested->slots->is_unproven)
        return WEFT_OK;
    pthread_mutex_lock(&context->self_test_lock);
    weft_status status = test_once(context, tested);
    *passed = status == WEFT_OK && !*tested->self_test.fault;
    pthread_mutex_unlock(&context->self_test_lock);
    return status;
}
