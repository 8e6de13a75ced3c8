/* Source text: through the preprocessor alone, and all the way to a target's language. */
#include "tests/fuzz/runtime.h"

#include "compiler/front/preprocessed.h"

#include <stdlib.h>
#include <string.h>

/* ---- The preprocessor ---- */

/* A form feed ends the main file, and all that follows is every header. A first line that starts
 * with '-' is a flag. */
typedef struct preprocessing {
    arena memory;
    front_request request;
    const char *header;
    size_t header_bytes;
} preprocessing;

static bool read_header(void *user, arena *memory, const char *path, const char **data,
                        size_t *bytes)
{
    const preprocessing *work = user;
    *data = arena_copy(memory, work->header, work->header_bytes);
    *bytes = work->header_bytes;
    return work->header && strstr(path, ".h");
}

static void preprocess(void *data)
{
    preprocessing *work = data;
    front_preprocess(&work->memory, &work->request);
}

void fuzz_preprocessor(const uint8_t *data, size_t bytes)
{
    const char *start = (const char *)data, *end = start + bytes;
    const char *line_end = bytes && *start == '-' ? memchr(start, '\n', bytes) : NULL;
    char *flag = line_end ? fuzz_text(data, (size_t)(line_end - start)) : NULL;
    start = line_end ? line_end + 1 : start;
    const char *feed = memchr(start, '\f', (size_t)(end - start));
    preprocessing work = {.request = {.name = "folder/main.cl",
                                      .source = start,
                                      .source_bytes = (size_t)((feed ? feed : end) - start),
                                      .flags = (const char *[]){"-Iother", flag, NULL},
                                      .read = read_header,
                                      .read_user = &work,
                                      .features = ~(weft_features)0},
                          .header = feed ? feed + 1 : NULL,
                          .header_bytes = feed ? (size_t)(end - feed - 1) : 0};
    weft_status status = arena_run(&work.memory, preprocess, &work);
    PROMISE(status == WEFT_OK || status == WEFT_ERROR_COMPILE || status == WEFT_ERROR_ARGUMENT,
            work.memory.message);
    arena_free(&work.memory);
    free(flag);
}

/* ---- Kernels ---- */

/* The length of the source chooses the target and the options, so that any file is an input. */
void fuzz_kernel(const uint8_t *data, size_t bytes)
{
    static const char *const targets[] = {"ir", "opencl", "cuda", "glsl", "hlsl", "msl", "c"};
    static const char *const optimizations[] = {"default", "default", "Comprehensive", "None"};
    enum { MOST_KERNELS = 2 };
    weft_program_options options = {.size = sizeof options,
                                    .optimizations = optimizations[bytes % COUNT_OF(optimizations)],
                                    .forbids_includes = true,
                                    .checks_bounds = bytes % 5 == 0};
    char *source = fuzz_text(data, bytes);
    weft_program *program = NULL;
    const weft_kernel *const *kernels = NULL;
    size_t count = 0;
    if (fuzz_accepted(weft_program_create(fuzz_context(), source, &options, &program)))
        PROMISE(weft_program_kernels(program, &kernels, &count) == WEFT_OK, weft_error_message());
    for (size_t index = 0; index < count && index < MOST_KERNELS; index++) {
        char *translation = NULL;
        fuzz_accepted(weft_kernel_emit(kernels[count - 1 - index],
                                       targets[bytes % COUNT_OF(targets)], NULL, &translation));
        weft_text_destroy(translation);
    }
    weft_program_destroy(program);
    free(source);
}
