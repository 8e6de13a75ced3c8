#include "tests/core/fixture.h"

#include <dlfcn.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>

weft_context *context;
mock *gpu, *host, *plain;
char logged[8192];
weft_preference preference;
const char *const every_device[3] = {"gpu", "host", "plain"};

const char add_source[] = "kernel void add(global int *x, int amount)"
                          "{ x[get_global_id(0)] += amount; }";
const char move_source[] = "kernel void move(global int *to, global const int *from)"
                           "{ to[get_global_id(0)] = from[get_global_id(0)]; }";

static char folder[512];

void check_contains(const char *whole, const char *part, const char *file, int line)
{
    if (!strstr(whole, part))
        cr_assert_fail("%s:%d: \"%s\" is not in \"%s\"", file, line, part, whole);
}

void check_status(weft_status got, weft_status wanted, const char *words, const char *file,
                  int line)
{
    if (got != wanted)
        cr_assert_fail("%s:%d: status %d, not %d: %s", file, line, got, wanted,
                       got == WEFT_OK ? "" : weft_error_message());
    check_contains(weft_error_message(), words, file, line);
}

const char *scratch(const char *name)
{
    static char paths[8][1024];
    static size_t next;
    char *path = paths[next++ % COUNT_OF(paths)];
    (void)snprintf(path, sizeof paths[0], "%s/%s", folder, name);
    return path;
}

void write_file(const char *name, const void *data, size_t bytes)
{
    FILE *file = BY_SYSTEM(fopen, open_utf8)(scratch(name), "wb");
    cr_assert(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

void write_text(const char *name, const char *text)
{
    write_file(name, text, strlen(text));
}

void copy_library(const char *library, const char *name, size_t limit)
{
    static char data[1 << 20];
    (void)snprintf(data, sizeof data, TEST_BUILD_DIR "/tests/core/.libs/%s" MODULE, library);
    FILE *file = fopen(data, "rb");
    cr_assert(file);
    size_t bytes = fread(data, 1, sizeof data, file);
    cr_assert(bytes < sizeof data && fclose(file) == 0);
    write_file(name, data, bytes < limit ? bytes : limit);
}

mock *add_mock(const char *name)
{
    char file_name[64];
    /* The plugin's file has that name too, since Wine loads its own for any opencl.dll. */
    const char *ending = BY_SYSTEM("", strcmp(name, "opencl") == 0 ? "-plugin" : "");
    (void)snprintf(file_name, sizeof file_name, "%s%s" MODULE, name, ending);
    copy_library("mock", file_name, SIZE_MAX);
    void *library = dlopen(scratch(file_name), RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    mock *added = dlsym(library, "mock_state");
    added->table.name = name;
    return added;
}

mock *stand_in(const char *name, weft_backend backend)
{
    mock *added = add_mock(name);
    added->table.backend = backend;
    added->device_count = 1;
    return added;
}

void use_host_memory(mock *changed)
{
    changed->description.uses_host_memory = true;
    changed->description.kind = WEFT_DEVICE_CPU;
    changed->target.merges_groups = true;
}

/* A table from before queues existed simply ends there. */
void drop_queues(mock *changed)
{
    changed->table.size = offsetof(weft_plugin, queue_create);
}

static void log_message(void *user, weft_log_level level, const char *message)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    size_t length = strlen(user);
    (void)snprintf((char *)user + length, sizeof logged - length, "%s: %s\n",
                   level == WEFT_LOG_WARNING ? "warning" : "note", message);
    pthread_mutex_unlock(&lock);
}

void end_context(void)
{
    weft_context_destroy(context);
    context = NULL;
    if (gpu->objects || host->objects || plain->objects)
        cr_assert_fail("the context left objects in a plugin");
}

void new_context(void)
{
    end_context();
    weft_context_options options = {
        .size = sizeof options, .log = log_message, .log_user = logged, .preference = preference};
    OK(weft_context_create(&options, &context));
}

void set_up(void)
{
    const char *parent = getenv("TEST_SCRATCH");
    (void)snprintf(folder, sizeof folder, "%s/scratch-XXXXXX",
                   parent ? parent : TEST_BUILD_DIR "/tests/core");
    cr_assert(mkdtemp(folder));
    setenv("WEFT_PLUGIN_PATH", folder, 1);
    setenv("WEFT_CACHE_DIR", "", 1);
    static const char *const variables[] = {
        "WEFT_DEVICE",          "WEFT_LIMITS",         "WEFT_THREADS",
        "CUDA_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
        "GPU_DEVICE_ORDINAL",   "ZE_AFFINITY_MASK",    "SLURM_LOCALID"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        unsetenv(variables[i]);
    gpu = add_mock("gpu");
    host = add_mock("host");
    use_host_memory(host);
    drop_queues(host);
    plain = add_mock("plain");
    plain->table.size = offsetof(weft_plugin, memory_copy);
    new_context();
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void tear_down(void)
{
    end_context();
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

weft_queue *make_queue(const char *selector)
{
    weft_queue *queue = NULL;
    OK(weft_queue_create(context, selector, &queue));
    return queue;
}

weft_program *make_program(const char *source)
{
    weft_program *program = NULL;
    OK(weft_program_create(context, source, NULL, &program));
    return program;
}

const weft_kernel *make_kernel(const char *source)
{
    const weft_kernel *kernel = NULL;
    OK(weft_program_find_kernel(make_program(source), NULL, &kernel));
    return kernel;
}

weft_buffer *make_buffer(size_t bytes)
{
    weft_buffer *buffer = NULL;
    OK(weft_buffer_create(context, bytes, &buffer));
    return buffer;
}

weft_buffer *slice_ints(weft_buffer *parent, size_t first, size_t count)
{
    weft_buffer *slice = NULL;
    OK(weft_buffer_slice(parent, first * sizeof(int), count * sizeof(int), &slice));
    return slice;
}

const weft_device *find_device(const char *selector)
{
    const weft_device *found = NULL;
    OK(weft_context_find_device(context, selector, &found));
    return found;
}

weft_buffer *make_ints(size_t count, int first)
{
    weft_buffer *buffer = make_buffer(count * sizeof(int));
    void *memory = NULL;
    OK(weft_buffer_map(buffer, WEFT_ACCESS_WRITE, &memory));
    for (size_t i = 0; i < count; i++)
        ((int *)memory)[i] = first + (int)i;
    OK(weft_buffer_unmap(buffer));
    return buffer;
}

int read_int(weft_buffer *buffer, size_t index)
{
    int value = 0;
    OK(weft_buffer_read(buffer, index * sizeof value, &value, sizeof value));
    return value;
}

void expect_ints(weft_buffer *buffer, int first)
{
    void *memory = NULL;
    OK(weft_buffer_map(buffer, WEFT_ACCESS_READ, &memory));
    const int *values = memory;
    for (int i = 0; i < (int)(weft_buffer_size(buffer) / sizeof i); i++)
        if (values[i] != first + i)
            cr_assert_fail("element %d is %d, not %d", i, values[i], first + i);
    OK(weft_buffer_unmap(buffer));
}

static weft_launch *make_launch(weft_queue *queue, const char *source, weft_buffer *buffer,
                                weft_arg second)
{
    weft_launch *launch = NULL;
    OK(weft_launch_create(queue, make_kernel(source), RANGE(weft_buffer_size(buffer) / sizeof(int)),
                          ARGS(weft_arg_buffer(buffer), second), &launch));
    return launch;
}

weft_launch *make_add(weft_queue *queue, weft_buffer *buffer, int amount)
{
    return make_launch(queue, add_source, buffer, weft_arg_int(amount));
}

weft_launch *make_move(weft_queue *queue, weft_buffer *to, weft_buffer *from)
{
    return make_launch(queue, move_source, to, weft_arg_buffer(from));
}
