/* Opens the vulkan plugin on lavapipe, under the validation layers and above the stand-in. */
#ifndef WEFT_TESTS_VULKAN_FIXTURE_H
#define WEFT_TESTS_VULKAN_FIXTURE_H

#include "stand_in.h"

#include <weft/plugin.h>

#include <criterion/criterion.h>

/* The same for every suite, because Criterion leaks when a short limit follows a longer one. */
enum { TIMEOUT_SECONDS = 600 };

/* Each test is a process of its own. */
extern const weft_plugin *plugin;
extern weft_plugin_driver *driver;
extern const weft_device_description *description;
extern weft_plugin_device *device;
extern weft_plugin_queue *queue;
extern _Thread_local weft_plugin_error error;
extern stand_in_state *stand_in;

#define OK(call) cr_assert((call) == WEFT_OK, "%s", error.message)
#define FAILS(call, status, text)                                                                  \
    do {                                                                                           \
        cr_assert((call) == (status), "%s", error.message);                                        \
        cr_assert(strstr(error.message, text), "%s", error.message);                               \
    } while (0)

/* Sets the environment for what is opened next. `disabled` is for WEFT_VULKAN_DISABLE. Skips the
 * test if lavapipe or the validation layers are not installed. */
void prepare(stand_in_kind kind, const char *disabled);
void turn_validation_off(void);
/* prepare() chooses a file of the test's own. A path may also be "stdout". */
void send_validation_messages(const char *path);
/* What the validation layers said of the instance that was last closed. */
const char *read_validation_messages(void);
/* Fails unless the layers said that they check synchronization, and nothing else. */
void check_validation_messages(const char *text);

weft_status open_driver(void);
/* The driver, its device and a queue. */
void open_all(void);
void start(stand_in_kind kind, const char *disabled);
/* Closes whatever is open. finish() also fails on any validation message or leaked object. */
void close_device(void);
void close_all(void);
void finish(void);

weft_binding allocate(uint64_t bytes);
weft_binding part_of(weft_binding whole, uint64_t offset, uint64_t bytes);
weft_status wait_for(weft_plugin_queue *waited);

/* A kernel in groups of 64 over buffers of uint, written by hand to the GLSL dialect's rules. Its
 * body may use `i`, `constants[N]` and `BUFFER(N)[index]`. */
typedef struct shader {
    weft_compile_request request;
    char source[16 << 10];
} shader;

void write_shader(shader *written, uint32_t binding_count, uint32_t constant_bytes,
                  const char *body);
weft_plugin_kernel *compile(uint32_t binding_count, uint32_t constant_bytes, const char *body);
weft_status launch(weft_plugin_queue *where, weft_plugin_kernel *kernel,
                   const weft_binding *bindings, const void *constants, uint32_t groups);

/* One binding and 8 bytes. The result shows whether each step ran, once, and in order. */
#define STEP_BODY "BUFFER(0)[i] = BUFFER(0)[i] * 3 + constants[0];"
weft_status launch_step(weft_plugin_queue *where, weft_plugin_kernel *kernel, weft_binding buffer,
                        uint32_t step, uint32_t *expected);

#endif
