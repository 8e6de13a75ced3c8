/* A host program that has chosen a locale with decimal commas gets the same code and results. */
#include <weft/weft.h>

#include "tests/system.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())
#define LOCALES TEST_BUILD_DIR "/test-cache"

static const char source[] = "constant float table[] = {1.5f, 0x1.8p-2f, 2.5e-1};\n"
                             "kernel void k(global float *data)\n"
                             "{\n"
                             "    size_t i = get_global_id(0);\n"
                             "    data[i] = table[i] * SCALE + exp2(data[i]) * 0.125f;\n"
                             "    if (i == 0)\n"
                             "        printf(\"%.2f %a\", data[i], data[i]);\n"
                             "}\n";

static weft_context *context;
static char kernel_text[32];

static void keep_text(void *user, const char *text, size_t bytes)
{
    (void)user;
    (void)snprintf(kernel_text, sizeof kernel_text, "%.*s", (int)bytes, text);
}

#ifndef _WIN32
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void build_locale(void)
{
    (void)mkdir(LOCALES, 0777); /* It is usually there already. */
    char path[] = LOCALES "/comma";
    char *command[] = {"localedef", "-i", "de_DE", "-f", "ISO-8859-1", path, NULL};
    pid_t child;
    int status = 0;
    if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0 ||
        waitpid(child, &status, 0) < 0 || status != 0)
        cr_skip_test("localedef cannot build a German locale (Debian: locales)");
    setenv("LOCPATH", LOCALES, 1);
}
#endif

static void use_locale(const char *name, const char *half)
{
    char printed[8];
    cr_assert_not_null(setlocale(LC_ALL, name));
    (void)snprintf(printed, sizeof printed, "%.1f", 0.5);
    cr_assert_str_eq(printed, half);
}

static weft_program *build_program(void)
{
    weft_program_options options = {.size = sizeof options,
                                    .flags = (const char *[]){"-DSCALE=2.25f", NULL}};
    weft_program *program;
    MUST(weft_program_create(context, source, &options, &program));
    return program;
}

static const weft_kernel *build_kernel(void)
{
    const weft_kernel *kernel;
    MUST(weft_program_find_kernel(build_program(), NULL, &kernel));
    return kernel;
}

static void compare_translations(const char *target)
{
    char *plain, *with_commas;
    use_locale("C", "0.5");
    MUST(weft_kernel_emit(build_kernel(), target, NULL, &plain));
    use_locale(BY_SYSTEM("comma", "German"), "0,5");
    MUST(weft_kernel_emit(build_kernel(), target, NULL, &with_commas));
    cr_expect_str_eq(with_commas, plain, "%s differs:\n%s", target, with_commas);
    weft_text_destroy(plain);
    weft_text_destroy(with_commas);
}

static const weft_bundle *make_bundle(void)
{
    const weft_bundle *bundle;
    MUST(weft_bundle_create(build_program(), NULL, &bundle));
    return bundle;
}

static void compare_bundles(void)
{
    use_locale("C", "0.5");
    const weft_bundle *plain = make_bundle();
    use_locale(BY_SYSTEM("comma", "German"), "0,5");
    const weft_bundle *with_commas = make_bundle();
    cr_assert_eq(with_commas->bytes, plain->bytes);
    cr_expect_arr_eq(with_commas->data, plain->data, plain->bytes);
}

static void check_results(const char *device)
{
    weft_queue *queue;
    weft_buffer *buffer;
    float results[3];
    weft_range range = weft_range_1d(3);
    MUST(weft_queue_create(context, device, &queue));
    MUST(weft_buffer_create(context, sizeof results, &buffer));
    MUST(weft_queue_launch(queue, build_kernel(), &range, (weft_arg[]){weft_arg_buffer(buffer)}, 1,
                           NULL));
    MUST(weft_buffer_read(buffer, 0, results, sizeof results));
    cr_expect(results[0] == 3.5f && results[1] == 0.96875f && results[2] == 0.6875f,
              "%s gives %g; %g; %g", device, results[0], results[1], results[2]);
    cr_expect_str_eq(kernel_text, "3.50 0x1.cp+1");
    kernel_text[0] = '\0';
}

Test(locale, with_decimal_commas_changes_no_number)
{
    BY_SYSTEM(build_locale(), );
    MUST(weft_context_create(
        &(weft_context_options){sizeof(weft_context_options), .cache_dir = "", .print = keep_text},
        &context));
    static const char *const targets[] = {"ir",  "c",    "opencl", "cuda",
                                          "hip", "glsl", "hlsl",   "msl"};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        compare_translations(targets[i]);
    compare_bundles();

    const weft_device *const *devices;
    size_t count;
    MUST(weft_context_devices(context, &devices, &count));
    for (size_t i = 0; i < count; i++) {
#ifndef HAVE_CODE_GENERATOR
        if (devices[i]->backend == WEFT_BACKEND_CPU && !devices[i]->is_software)
            continue;
#endif
        check_results(devices[i]->id);
    }
    weft_context_destroy(context);
}
