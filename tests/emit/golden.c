/* Prints each golden/NAME.ir in each dialect, and expects the text of golden/NAME.DIALECT. What
 * came out instead is saved under that name in the current folder. */
#include "compiler/lower.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct dialect {
    const char *suffix;
    weft_dialect dialect;
    weft_target_traits traits;
} dialect;

static const dialect dialects[] = {
    {"opencl", WEFT_DIALECT_OPENCL, 0},
    {"cuda", WEFT_DIALECT_CUDA, WEFT_TARGET_FLOAT_ATOMIC_ADD},
    {"c11", WEFT_DIALECT_C, 0},
};

typedef struct job {
    arena memory;
    const char *name;
    const dialect *dialect;
} job;

static const char *read_golden(job *j, const char *suffix)
{
    text contents = {.memory = &j->memory};
    text_append(&contents, "", 0);
    FILE *file = fopen(
        arena_format(&j->memory, TEST_SOURCE_DIR "/tests/emit/golden/%s.%s", j->name, suffix), "r");
    if (!file)
        return "";
    char block[4096];
    for (size_t bytes; (bytes = fread(block, 1, sizeof block, file));)
        text_append(&contents, block, bytes);
    (void)fclose(file);
    return contents.data;
}

/* Every kernel reads its first buffer and writes its second. */
static void compare(void *data)
{
    job *j = data;
    weft_target target = {
        .dialect = j->dialect->dialect,
        .features = ~(weft_features)0,
        .traits = j->dialect->traits | WEFT_TARGET_FUSED_FMA | WEFT_TARGET_EXACT_DIVISION |
                  WEFT_TARGET_SUBNORMALS,
    };
    weft_compile_request request = {
        .bindings = (weft_access[]){WEFT_ACCESS_READ, WEFT_ACCESS_READ_WRITE},
        .binding_count = 2,
        .constant_bytes = 8,
    };
    lower_for_target(ir_parse(&j->memory, read_golden(j, "ir")), &target, &request);
    if (strcmp(request.source, read_golden(j, j->dialect->suffix)) == 0)
        return;
    const char *path = arena_format(&j->memory, "%s.%s", j->name, j->dialect->suffix);
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(request.source, file) >= 0 && fclose(file) == 0);
    cr_expect_fail("%s differs from its golden file", path);
}

static void compare_dialects(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        job j = {.name = name, .dialect = &dialects[i]};
        cr_expect_eq(arena_run(&j.memory, compare, &j), WEFT_OK, "%s", j.memory.message);
        arena_free(&j.memory);
    }
}

Test(golden, wide_accesses_stay_vectors)
{
    compare_dialects("scale");
}

Test(golden, local_arrays_stay_typed)
{
    compare_dialects("sum");
}

Test(golden, loops_and_jumps_read_plainly)
{
    compare_dialects("search");
}
