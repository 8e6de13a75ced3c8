/* The disk cache: what hits, what misses, and that no damage is more than a miss. */
#include "tests/core/fixture.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

static void set_up_cache(void)
{
    set_up();
    setenv("WEFT_CACHE_DIR", scratch("deep/cache"), 1);
}

TestSuite(cache, .init = set_up_cache, .fini = tear_down, .timeout = 60);

static const char *source_for(int amount)
{
    static char source[100];
    (void)snprintf(source, sizeof source, "kernel void k(global int *x) { *x += %d; }", amount);
    return source;
}

/* Runs a kernel in a new context, checks its result, and says whether it came from the cache. */
static bool hits_with(const char *device, int amount, const char *optimizations)
{
    new_context();
    weft_program_options options = {.size = sizeof options, .optimizations = optimizations};
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    weft_launch *launch = NULL;
    const weft_launch_info *info = NULL;
    weft_buffer *buffer = make_ints(1, 0);
    int compiles = gpu->compiles + plain->compiles;
    OK(weft_program_create(context, source_for(amount), &options, &program));
    OK(weft_program_find_kernel(program, NULL, &kernel));
    OK(weft_launch_create(make_queue(device), kernel, RANGE(1), ARGS(weft_arg_buffer(buffer)),
                          &launch));
    OK(weft_launch_run(launch));
    expect_ints(buffer, amount);
    OK(weft_launch_describe(launch, &info));
    cr_assert_eq(info->is_cached, compiles == gpu->compiles + plain->compiles);
    return info->is_cached;
}

static bool hits(void)
{
    return hits_with("gpu", 1, NULL);
}

/* The one path in the scratch folder that matches. */
static const char *only_match(const char *pattern)
{
    static char path[1024];
    glob_t found;
    cr_assert(glob(scratch(pattern), 0, NULL, &found) == 0 && found.gl_pathc == 1, "%s", pattern);
    (void)snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static struct stat examine(const char *path)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "%s", path);
    return status;
}

Test(cache, a_second_context_hits)
{
    cr_assert_not(hits());
    cr_assert(hits());
}

Test(cache, whatever_decides_the_code_is_in_the_key)
{
    cr_assert_not(hits());
    cr_assert(hits_with("gpu:1", 1, NULL));
    cr_assert_not(hits_with("gpu", 2, NULL));
    cr_assert_not(hits_with("gpu", 1, "-Vectorization"));
    cr_assert_not(hits_with("plain", 1, NULL));
    gpu->description.driver = "2";
    cr_assert_not(hits());
    gpu->description.name = "Another device";
    cr_assert_not(hits());
    cr_assert(hits());
}

Test(cache, included_text_and_defined_macros_are_in_the_key)
{
    write_text("main.cl", "#include \"amount.h\"\nkernel void k(global int *x) { *x = A + B; }");
    static const struct {
        const char *header, *flag;
        int result, compiles;
    } runs[] = {{"#define A 1", "-DB=10", 11, 1},
                {"#define A 2", "-DB=10", 12, 2},
                {"#define A 2", "-DB=20", 22, 3},
                {"#define A 1", "-DB=10", 11, 3}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        new_context();
        write_text("amount.h", runs[i].header);
        weft_program_options options = {sizeof options, .flags = (const char *[]){runs[i].flag, 0}};
        weft_program *program = NULL;
        const weft_kernel *kernel = NULL;
        weft_buffer *x = make_ints(1, 0);
        OK(weft_program_load(context, scratch("main.cl"), &options, &program));
        OK(weft_program_find_kernel(program, NULL, &kernel));
        OK(weft_queue_launch(make_queue("gpu"), kernel, RANGE(1), ARGS(weft_arg_buffer(x)), NULL));
        expect_ints(x, runs[i].result);
        cr_assert_eq(gpu->compiles, runs[i].compiles);
    }
}

Test(cache, a_damaged_file_never_reaches_the_plugin_and_is_replaced)
{
    cr_assert_not(hits());
    const char *path = only_match("deep/cache/*/*");
    off_t size = examine(path).st_size;
    const off_t places[] = {0, 5, 12, 28, 32, size - 1};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        cr_assert_eq(truncate(path, places[i]), 0);
        cr_assert_not(hits());
        FILE *file = fopen(path, "r+b");
        cr_assert(file && fseek(file, places[i], SEEK_SET) == 0);
        int byte = fgetc(file);
        cr_assert(byte != EOF && fseek(file, places[i], SEEK_SET) == 0);
        cr_assert(fputc(byte ^ 1, file) != EOF && fclose(file) == 0);
        cr_assert_not(hits());
    }
    cr_assert_eq(LET_OTHERS_WRITE(path), 0);
    cr_assert_not(hits());
    cr_assert_eq(gpu->loads, 0);
    cr_assert(hits());
}

Test(cache, a_kernel_that_the_plugin_will_not_load_is_compiled)
{
    cr_assert_not(hits());
    gpu->refuses_saved = true;
    cr_assert_not(hits());
    cr_assert_eq(gpu->loads, 1);
}

Test(cache, an_unwritable_folder_is_only_a_miss)
{
    write_text("deep", "A file where the folder would be");
    cr_assert(!hits() && !hits());
    CONTAINS(logged, "was not saved");
}

Test(cache, the_folder_follows_the_environment)
{
    setenv(BY_SYSTEM("XDG_CACHE_HOME", "LOCALAPPDATA"), scratch("shared"), 1);
    setenv("WEFT_CACHE_DIR", "", 1);
    cr_assert(!hits() && !hits());
    unsetenv("WEFT_CACHE_DIR");
    cr_assert_not(hits());
    only_match(BY_SYSTEM("shared/weft/*/*", "shared/weft/cache/*/*"));
}

/* Makes a sparse file beside `entry`, and gives its path. Times are days since 1970. */
static char *plant(const char *entry, const char *name, time_t used, time_t changed)
{
    enum { DAY = 86400 };
    char *path = NULL;
    cr_assert_gt(asprintf(&path, "%.*s/%s", (int)(strrchr(entry, '/') - entry), entry, name), 0);
    FILE *file = fopen(path, "wb");
    cr_assert(file && fclose(file) == 0 && truncate(path, 7 << 20) == 0);
    cr_assert_eq(utime(path, &(struct utimbuf){used * DAY, changed * DAY}), 0);
    return path;
}

Test(cache, the_least_recently_used_go_when_it_is_full)
{
    cr_assert_not(hits());
    const char *entry = only_match("deep/cache/*/*");
    cr_assert_eq(remove(entry), 0);
    char *paths[] = {
        plant(entry, "00000000000000000000000000000001.kernel", 4000, 1000),
        plant(entry, "00000000000000000000000000000002.kernel", 3000, 3000),
        plant(entry, "notes.txt", 1, 1),
        plant(entry, "00000000000000000000000000000003.kernel", 2000, 2000),
        plant(entry, "00000000000000000000000000000004.kernel.a1B2c3", 1500, 1500),
    };
    cr_assert_not(hits());
    cr_assert(hits());
    unsigned kept = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        kept |= (unsigned)(access(paths[i], F_OK) == 0) << i;
        free(paths[i]);
    }
    cr_assert(__builtin_popcount(kept) == 3 && kept & 4, "%#x", kept);
    SKIP_ON_WINDOWS("Wine reads each file that it opens, which loses the time of its last use");
    cr_assert_eq(kept, 7);
}

Test(cache, a_changed_plugin_misses)
{
    SKIP_ON_WINDOWS("a DLL cannot be changed while it is loaded");
    cr_assert_not(hits());
    cr_assert_eq(utime(scratch("gpu" MODULE), &(struct utimbuf){1, 1}), 0);
    cr_assert_not(hits());
    cr_assert(hits());
}

#ifndef _WIN32
Test(cache, only_private_regular_files_are_made_and_read)
{
    cr_assert_not(hits());
    cr_assert_eq(examine(scratch("deep/cache")).st_mode & 0777, 0700);
    cr_assert_eq(examine(only_match("deep/cache/*/*")).st_mode & 0777, 0600);
    const char *path = only_match("deep/cache/*/*");
    cr_assert(remove(path) == 0 && mkfifo(path, 0600) == 0);
    cr_assert_not(hits());
    cr_assert_eq(gpu->loads, 0);
    cr_assert(hits());
}

Test(cache, the_last_resort_is_the_home_folder)
{
    setenv("HOME", scratch("home"), 1);
    unsetenv("WEFT_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    cr_assert_not(hits());
    only_match("home/.cache/weft/*/*");
}
#endif
