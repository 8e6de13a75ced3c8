/* The plugin as users meet it: through the C API and the weft command. */
#include "fixture.h"
#include "tests/system.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define WEFT "'" TEST_BUILD_DIR "/weft'"
#define CALL(call) cr_assert((call) == WEFT_OK, "%s", weft_error_message())

TestSuite(runtime, .timeout = TIMEOUT_SECONDS);

/* Gives what a shell command printed. It must succeed. */
static const char *run(const char *command)
{
    static char output[1 << 20];
    FILE *pipe = popen(command, "r");
    cr_assert(pipe);
    output[fread(output, 1, sizeof output - 1, pipe)] = 0;
    cr_assert(pclose(pipe) == 0, "%s\n%s", command, output);
    return output;
}

/* The parts of the suite that depend on the plugin more than on the GLSL. */
static void conform(void)
{
    send_validation_messages("stdout");
    const char *output =
        run("for part in memory/ copies/ fills/ queues/ events/ teardown/ largest_value " BY_BUILD(
            "most_buffers", "") "; do " WEFT
                                " conform --device vulkan --filter $part 2>&1 || exit; done");
    check_validation_messages(output);
    turn_validation_off();
}

Test(runtime, conforms_by_address)
{
    prepare(STAND_IN_LAVAPIPE, "");
    conform();
}

Test(runtime, conforms_by_descriptor_on_a_discrete_gpu)
{
    prepare(STAND_IN_DISCRETE, "addresses");
    setenv("WEFT_STAND_IN_DISCRETE", "1", true);
    conform();
}

/* `make` is a shell command that makes the file "$loader". */
static void check_loader_reason(const char *make, const char *reason)
{
    char command[2048];
    (void)snprintf(command, sizeof command,
                   "folder=$(mktemp -d) && trap 'rm -r \"$folder\"' EXIT && "
                   "loader=$folder/libvulkan.so.1 && %s && LD_LIBRARY_PATH=$folder %s plugins",
                   make, WEFT);
    const char *line = strstr(run(command), "\nvulkan  ");
    cr_assert(line && strstr(line, "unavailable") && strstr(line, reason), "%s", line);
}

Test(runtime, reasons_for_a_bad_loader)
{
    check_loader_reason(": >\"$loader\"", "there is no Vulkan loader");
    check_loader_reason("cp '" TEST_BUILD_DIR "/tests/vulkan/.libs/old_loader.so' \"$loader\"",
                        "the Vulkan loader is version 1.0, and Weft needs 1.2");
}

/* Runs a stream of launches in a context of its own. The device is lost at submit `lost_at`. */
static weft_status run_stream(int lost_at)
{
    weft_context *context;
    weft_queue *stream;
    weft_program *program;
    const weft_kernel *kernel;
    weft_buffer *buffer;
    CALL(weft_context_create(NULL, &context));
    CALL(weft_queue_create(context, "vulkan", &stream));
    CALL(weft_program_create(
        context, "kernel void next(global uint *x, uint n) { *x = *x * 3 + n; }", NULL, &program));
    CALL(weft_program_find_kernel(program, NULL, &kernel));
    CALL(weft_buffer_create(context, sizeof(uint32_t), &buffer));

    stand_in->is_lost = false;
    stand_in->fault = VK_ERROR_DEVICE_LOST;
    stand_in->only_call = "QueueSubmit";
    stand_in->calls_to_fault = lost_at;
    uint32_t expected = 0, actual;
    weft_range one = weft_range_1d(1);
    for (uint32_t n = 0; n < 300; n++) {
        expected = expected * 3 + n;
        CALL(weft_queue_launch(stream, kernel, &one,
                               (weft_arg[]){weft_arg_buffer(buffer), weft_arg_uint(n)}, 2, NULL));
    }
    weft_status status = weft_queue_finish(stream);
    cr_assert(status == WEFT_OK || strstr(weft_error_message(), "was lost"), "%s",
              weft_error_message());
    cr_assert(weft_buffer_read(buffer, 0, &actual, sizeof actual) == status);
    cr_assert(status != WEFT_OK || actual == expected);
    weft_context_destroy(context);
    cr_assert(stand_in->objects == 0);
    return status;
}

Test(runtime, a_new_context_recovers_from_a_loss)
{
    prepare(STAND_IN_DISCRETE, "");
    turn_validation_off();
    cr_assert(run_stream(3) == WEFT_ERROR_DEVICE);
    cr_assert(run_stream(0) == WEFT_OK);
}

Test(runtime, the_compiler_is_loaded_only_to_compile)
{
    const char *path = TEST_BUILD_DIR "/.libs/weft/vulkan/shaderc.so";
    start(STAND_IN_LAVAPIPE, "");
    cr_assert(!description->lacks_compiler && !dlopen(path, RTLD_LAZY | RTLD_NOLOAD));
    plugin->kernel_destroy(device, compile(0, 8, ""));
    cr_assert(dlopen(path, RTLD_LAZY | RTLD_NOLOAD));
    finish();
}
