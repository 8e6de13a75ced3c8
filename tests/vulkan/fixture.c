#include "fixture.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLUGIN_PATH TEST_BUILD_DIR "/.libs/weft/vulkan.so"
#define HERE TEST_BUILD_DIR "/tests/vulkan"
#define CHECK_HAZARDS "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
#define CHECK_SUBMITS "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT"

const weft_plugin *plugin;
weft_plugin_driver *driver;
const weft_device_description *description;
weft_plugin_device *device;
weft_plugin_queue *queue;
_Thread_local weft_plugin_error error;
stand_in_state *stand_in;

static bool validates;
static char settings_path[sizeof HERE + 32], log_path[sizeof HERE + 32];

static void *find_symbol(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    return dlsym(library, name);
}

static void require_file(const char *pattern, const char *package)
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        cr_skip_test("%s is not installed", package);
    globfree(&found);
}

void send_validation_messages(const char *path)
{
    FILE *file = fopen(settings_path, "w");
    cr_assert(file);
    (void)fprintf(file,
                  "khronos_validation.report_flags = error,warn,perf,info\n"
                  "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
                  "khronos_validation.log_filename = %s\n",
                  path);
    cr_assert(fclose(file) == 0);
    setenv("VK_LAYER_SETTINGS_PATH", settings_path, true);
}

void prepare(stand_in_kind kind, const char *disabled)
{
    require_file("/usr/share/vulkan/icd.d/lvp_icd*.json", "lavapipe");
    require_file("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json",
                 "the validation layer");
    setenv("VK_LOADER_DRIVERS_SELECT", "lvp_icd*", true);
    setenv("VK_LAYER_PATH", "/usr/share/vulkan/explicit_layer.d:" HERE, true);
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation:" STAND_IN_NAME, true);
    /* The check between submits is experimental in the layers of SDK 1.3.239, and with two queues
     * it misses hazards or crashes. */
    setenv("VK_LAYER_ENABLES",
           kind == STAND_IN_DISCRETE ? CHECK_HAZARDS : CHECK_HAZARDS ":" CHECK_SUBMITS, true);
    setenv("VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT", true);
    setenv("NODEVICE_SELECT", "1", true); /* Mesa's layer crashes when one below it fails. */
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    setenv("WEFT_VULKAN_DISABLE", disabled, true);
    validates = true;
    (void)snprintf(settings_path, sizeof settings_path, HERE "/%d.settings", getpid());
    (void)snprintf(log_path, sizeof log_path, HERE "/%d.messages", getpid());
    send_validation_messages(log_path);

    plugin = ((const weft_plugin *(*)(uint32_t))find_symbol(PLUGIN_PATH, "weft_plugin_entry"))(
        WEFT_PLUGIN_ABI);
    stand_in = find_symbol(HERE "/.libs/stand_in.so", "weft_stand_in");
    stand_in->kind = kind;
}

void turn_validation_off(void)
{
    setenv("VK_INSTANCE_LAYERS", STAND_IN_NAME, true);
    validates = false;
    (void)remove(settings_path);
}

const char *read_validation_messages(void)
{
    static char text[16 << 10];
    FILE *file = fopen(log_path, "r");
    cr_assert(file, "the validation layers were not loaded");
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    (void)fclose(file);
    (void)remove(log_path);
    (void)remove(settings_path);
    return text;
}

static size_t count(const char *text, const char *part)
{
    size_t found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

/* Each instance has a greeting, which lists what is checked. */
void check_validation_messages(const char *text)
{
    size_t greetings = count(text, "Validation Layer Active");
    cr_assert(greetings && count(text, "FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION") == greetings,
              "%s", text);
    cr_assert(count(text, "MessageID") == greetings, "%s", text);
}

static void ignore_log(void *user, weft_log_level level, const char *message)
{
    (void)user;
    (void)level;
    (void)message;
}

weft_status open_driver(void)
{
    static const weft_plugin_host host = {
        .size = sizeof host, .path = PLUGIN_PATH, .log = ignore_log};
    uint32_t device_count = 0;
    weft_status status = plugin->driver_open(&host, &driver, &device_count, &error);
    if (status == WEFT_OK) {
        cr_assert(device_count == 1);
        description = plugin->device_describe(driver, 0);
    }
    return status;
}

void open_all(void)
{
    OK(open_driver());
    OK(plugin->device_open(driver, 0, &device, &error));
    OK(plugin->queue_create(device, &queue, &error));
}

void start(stand_in_kind kind, const char *disabled)
{
    prepare(kind, disabled);
    open_all();
}

void close_device(void)
{
    if (queue)
        plugin->queue_destroy(device, queue);
    if (device)
        plugin->device_close(device);
    queue = NULL;
    device = NULL;
}

void close_all(void)
{
    close_device();
    if (driver)
        plugin->driver_close(driver);
    driver = NULL;
}

void finish(void)
{
    close_all();
    if (validates)
        check_validation_messages(read_validation_messages());
    cr_assert(stand_in->objects == 0, "%d objects leaked", stand_in->objects);
}

weft_binding allocate(uint64_t bytes)
{
    weft_binding whole = {.bytes = bytes};
    OK(plugin->memory_allocate(device, bytes, &whole.memory, &error));
    return whole;
}

weft_binding part_of(weft_binding whole, uint64_t offset, uint64_t bytes)
{
    return (weft_binding){whole.memory, whole.offset + offset, bytes};
}

weft_status wait_for(weft_plugin_queue *waited)
{
    weft_plugin_event *event;
    weft_status status = plugin->event_record(device, waited, &event, &error);
    if (status != WEFT_OK)
        return status;
    bool done = false;
    status = plugin->event_poll(device, event, true, &done, &error);
    plugin->event_destroy(device, event);
    cr_assert(done == (status == WEFT_OK));
    return status;
}

void write_shader(shader *written, uint32_t binding_count, uint32_t constant_bytes,
                  const char *body)
{
    const weft_target *target = description->target;
    bool has_addresses = target->traits & WEFT_TARGET_BUFFER_ADDRESSES;
    uint32_t addresses = has_addresses ? binding_count : 0, descriptors = binding_count - addresses;
    FILE *text = fmemopen(written->source, sizeof written->source, "w");
    cr_assert(text);
    (void)fputs("#version 450\n"
                "#extension GL_EXT_shader_explicit_arithmetic_types : enable\n"
                "layout(local_size_x = 64) in;\n",
                text);
    if (has_addresses)
        (void)fputs(
            "#extension GL_EXT_buffer_reference : require\n"
            "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint words[]; };\n"
            "#define BUFFER(n) addresses[n].words\n",
            text);
    else
        (void)fputs("#define BUFFER(n) buffer##n\n", text);
    for (uint32_t i = 0; i < descriptors; i++)
        (void)fprintf(text, "layout(binding = %u) buffer Buffer%u { uint buffer%u[]; };\n", i, i,
                      i);
    if (constant_bytes + 8 * addresses <= target->max_push_constant_bytes)
        (void)fputs("layout(push_constant) uniform", text);
    else
        (void)fprintf(text, "layout(binding = %u) readonly buffer", descriptors);
    (void)fprintf(text, " Block { uint constants[%u];", constant_bytes / 4);
    if (addresses)
        (void)fprintf(text, " Words addresses[%u];", addresses);
    (void)fprintf(text, " };\nvoid main() { uint i = gl_GlobalInvocationID.x; %s }\n", body);
    cr_assert(fclose(text) == 0);
    written->request = (weft_compile_request){
        .size = sizeof written->request,
        .name = "sample",
        .source = written->source,
        .source_bytes = strlen(written->source),
        .entry = "main",
        .group_size = {64, 1, 1},
        .binding_count = binding_count,
        .constant_bytes = constant_bytes,
    };
}

weft_plugin_kernel *compile(uint32_t binding_count, uint32_t constant_bytes, const char *body)
{
    shader written;
    write_shader(&written, binding_count, constant_bytes, body);
    weft_plugin_kernel *kernel;
    OK(plugin->kernel_compile(device, &written.request, &kernel, &error));
    return kernel;
}

weft_status launch(weft_plugin_queue *where, weft_plugin_kernel *kernel,
                   const weft_binding *bindings, const void *constants, uint32_t groups)
{
    weft_dispatch dispatch = {.size = sizeof dispatch,
                              .kernel = kernel,
                              .bindings = bindings,
                              .constants = constants,
                              .group_count = {groups, 1, 1}};
    return plugin->dispatch(device, where, &dispatch, &error);
}

weft_status launch_step(weft_plugin_queue *where, weft_plugin_kernel *kernel, weft_binding buffer,
                        uint32_t step, uint32_t *expected)
{
    *expected = *expected * 3 + step;
    return launch(where, kernel, &buffer, (uint32_t[]){step, 0}, buffer.bytes / 256);
}
