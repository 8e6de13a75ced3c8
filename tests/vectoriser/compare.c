#include "tests/vectoriser/compare.h"

#include <weft/weft.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

enum { PAGE = 4096 };

static uint8_t *map_guarded(size_t bytes)
{
    size_t whole = (bytes + PAGE - 1) / PAGE * PAGE;
    uint8_t *pages = mmap(NULL, whole + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(pages, MAP_FAILED);
    cr_assert_eq(mprotect(pages + PAGE, whole, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE + whole - bytes;
}

/* Gives the output, and whether the explanation has `said`. */
static uint8_t *run(const example *e, const char *device, const char *optimizations, bool *says)
{
    char source[2048];
    (void)snprintf(source, sizeof source,
                   "constant uint4 table[] = {1, 2, (uint4)(3, 4, 5, 6), 7};"
                   "__attribute__((noinline)) uint4 look_up(uint i) { return table[i & 3]; }"
                   "kernel void k(global const %s *in, global %s *out) {"
                   "  int x = get_global_id(0), y = get_global_id(1);"
                   "  int w = get_global_size(0), h = get_global_size(1); %s }",
                   e->types[0], e->types[1], e->body);
    weft_context *context;
    weft_queue *queue;
    weft_program *program;
    const weft_kernel *kernel;
    MUST(weft_context_create(&(weft_context_options){sizeof(weft_context_options), .threads = 3},
                             &context));
    MUST(weft_queue_create(context, device, &queue));
    weft_program_options options = {.size = sizeof options, .optimizations = optimizations};
    MUST(weft_program_create(context, source, &options, &program));
    MUST(weft_program_find_kernel(program, NULL, &kernel));

    uint8_t *memory[2];
    weft_arg args[2];
    for (size_t i = 0; i < 2; i++) {
        weft_buffer *buffer;
        memory[i] = map_guarded(e->bytes[i]);
        for (size_t j = 0; j < e->bytes[i]; j++)
            memory[i][j] = i ? 0 : (uint8_t)(j * j / 7 + j / 251);
        MUST(weft_buffer_wrap(context, memory[i], e->bytes[i], &buffer));
        args[i] = weft_arg_buffer(buffer);
    }
    weft_range range = {
        sizeof range, 2, {e->global[0], e->global[1]}, .local = {e->local[0], e->local[1]}};
    weft_launch *launch;
    const weft_launch_info *info;
    MUST(weft_launch_create(queue, kernel, &range, args, 2, &launch));
    MUST(weft_launch_run(launch));
    MUST(weft_launch_describe(launch, &info));
    *says = e->said && strstr(info->explanation, e->said);
    weft_context_destroy(context);
    return memory[1];
}

static bool has_isa(const char *isa)
{
    weft_context *context;
    const weft_device *device;
    setenv("WEFT_CPU_ISA", isa, 1);
    MUST(weft_context_create(NULL, &context));
    bool found = weft_context_find_device(context, "cpu", &device) == WEFT_OK;
    weft_context_destroy(context);
    return found;
}

void compare_with(const example *e, const char *oracle, const char *oracle_flags)
{
    static const char *const isas[] = {"sse4", "avx2", "avx512", "neon"};
    bool says;
    unsetenv("WEFT_CPU_ISA");
    const uint8_t *expected = run(e, oracle, oracle_flags, &says);
    for (size_t i = 0; i < sizeof isas / sizeof *isas; i++) {
        if (!has_isa(isas[i]))
            continue;
        cr_expect_arr_eq(run(e, "cpu", NULL, &says), expected, e->bytes[1], "%s: %s", isas[i],
                         e->body);
        /* With four lanes, something else may be cheaper. */
        if (strncmp(isas[i], "avx", 3) == 0)
            cr_expect_eq(says, e->said != NULL, "%s: %s", isas[i], e->body);
    }
    unsetenv("WEFT_CPU_ISA");
    if (e->flag) {
        cr_expect_arr_eq(run(e, "cpu", e->flag, &says), expected, e->bytes[1], "%s", e->body);
        cr_expect_not(says, "%s: %s", e->flag, e->body);
    }
}
