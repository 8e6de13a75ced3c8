#include "tests/front/compile.h"

#include <criterion/criterion.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 4 << 20 };
#else
enum { STACK_BYTES = 1 << 20 };
#endif

arena memory;

void release_memory(void)
{
    arena_free(&memory);
}

static void compile_and_validate(void *data)
{
    compiled *job = data;
    front_compile(&memory, &job->request, &job->result);
    ir_validate(job->result.module, "the front end");
}

static void *run_job(void *data)
{
    compiled *job = data;
    if (arena_run(&memory, compile_and_validate, job) != WEFT_OK)
        job->error = arena_format(&memory, "%s", memory.message);
    return NULL;
}

compiled *compile_for(const char *source, weft_features features, const char *flag)
{
    compiled *job = ARENA_NEW(&memory, compiled);
    const char **flags = ARENA_ARRAY(&memory, const char *, 2);
    flags[0] = flag;
    job->request = (front_request){.name = "k.cl",
                                   .source = source,
                                   .source_bytes = strlen(source),
                                   .flags = flags,
                                   .features = features};
    pthread_attr_t small_stack;
    pthread_t thread;
    pthread_attr_init(&small_stack);
    cr_assert_eq(pthread_attr_setstacksize(&small_stack, STACK_BYTES), 0);
    cr_assert_eq(pthread_create(&thread, &small_stack, run_job, job), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small_stack);
    cr_assert(!job->error || memory.status != WEFT_ERROR_INTERNAL, "%s\n%.2000s", job->error,
              source);
    return job;
}

compiled *compile(const char *source)
{
    return compile_for(source, UINT64_MAX, NULL);
}

const front_result *must_compile(const char *source)
{
    compiled *job = compile(source);
    cr_assert_null(job->error, "%s", job->error);
    return &job->result;
}

char *read_file(const char *path)
{
    enum { MAX_BYTES = 1 << 16 };
    char *contents = ARENA_ARRAY(&memory, char, MAX_BYTES);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot open %s", path);
    cr_assert_lt(fread(contents, 1, MAX_BYTES, file), MAX_BYTES);
    fclose(file);
    return contents;
}
