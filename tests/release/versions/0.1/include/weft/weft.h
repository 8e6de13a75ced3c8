/* Weft: run one OpenCL C kernel on whatever a machine has.
 *
 * Errors. A call that can fail returns a weft_status, and weft_error_message() then names the
 * cause. After a failure, handles that the call would have made are NULL and nothing else changed.
 *
 * Lifetimes. Everything belongs to a context, and weft_context_destroy() frees whatever is left.
 * The other destroy calls free a thing earlier; they accept NULL, and are safe while queued work or
 * another handle still depends on the thing. Devices, kernels, and the strings and info structs
 * that calls return are owned by the handle they came from and live as long as it does.
 *
 * Growth. Structs that start with `size` only ever gain fields at their end. In those you pass, set
 * `size` to sizeof the struct and leave unused fields zero. weft_arg and weft_stage_arg go in
 * arrays, so they never change, and grow by new kinds. Any enumeration may gain values.
 *
 * Threads. Every handle may be used from several threads at once, except where it says otherwise.
 * In a forked child, calls on inherited handles return WEFT_ERROR_STATE, and destroy does nothing.
 */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(_WIN32) && defined(WEFT_BUILDING_LIBRARY)
#define WEFT_API __declspec(dllexport)
#elif defined(_WIN32)
#define WEFT_API __declspec(dllimport)
#elif defined(__GNUC__)
#define WEFT_API __attribute__((visibility("default")))
#else
#define WEFT_API
#endif

#if defined(__GNUC__)
#define WEFT_CHECKED WEFT_API __attribute__((warn_unused_result))
#else
#define WEFT_CHECKED WEFT_API
#endif

/* ---- Status ---- */

/* Each code is defined by what the caller does next. */
typedef enum weft_status {
    WEFT_OK = 0,
    WEFT_ERROR_ARGUMENT = 1,    /* The call is wrong: fix the calling code. */
    WEFT_ERROR_NOT_FOUND = 2,   /* No such device, kernel or file: choose one that exists. */
    WEFT_ERROR_COMPILE = 3,     /* The kernel source is wrong: fix it. */
    WEFT_ERROR_UNSUPPORTED = 4, /* This device cannot do it: use another, or ask for less. */
    WEFT_ERROR_MEMORY = 5,      /* Memory or another resource ran out: free some and retry. */
    WEFT_ERROR_KERNEL = 6,      /* The kernel did something invalid while it ran: fix it. */
    WEFT_ERROR_DEVICE = 7,      /* The driver or device failed: use another, or a new context. */
    WEFT_ERROR_STATE = 8,       /* Not possible now (a mapped buffer, a forked child). */
    WEFT_ERROR_INTERNAL = 9     /* A fault in Weft: report it. */
} weft_status;

/* The cause of this thread's latest failure. Never NULL; valid until its next failure. */
WEFT_API const char *weft_error_message(void);

/* This header's version. A later minor version only adds to it. */
#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 1

/* The library's version, as "major.minor.patch". */
WEFT_API const char *weft_version(void);

/* ---- Flags ---- */

typedef uint64_t weft_features;
enum {
    WEFT_FEATURE_FLOAT16 = 1,
    WEFT_FEATURE_DOUBLE_PRECISION = 2,
    WEFT_FEATURE_LONG_INTEGER = 4,
    WEFT_FEATURE_TENSOR_CORES = 8,
    WEFT_FEATURE_UNIFIED_MEMORY = 16,
    WEFT_FEATURE_COOPERATIVE_GROUPS = 32,
    WEFT_FEATURE_DYNAMIC_PARALLELISM = 64,
    WEFT_FEATURE_ATOMIC_OPERATIONS = 128,
    WEFT_FEATURE_BFLOAT16 = 256,
    WEFT_FEATURE_SIGNED_BYTE = 512,
    WEFT_FEATURE_MIXED_PRECISION = 1024
};

/* The name of one flag ("Float16"), or NULL if `feature` is not exactly one flag. */
WEFT_API const char *weft_feature_name(weft_features feature);

typedef uint64_t weft_optimizations;
enum {
    WEFT_OPT_KERNEL_FUSION = 1,
    WEFT_OPT_MEMORY_ACCESS = 2,
    WEFT_OPT_LOOP_OPTIMIZATION = 4,
    WEFT_OPT_PARALLELIZATION = 8,
    WEFT_OPT_BACKEND_SPECIFIC = 16,
    WEFT_OPT_DATA_LAYOUT = 32,
    WEFT_OPT_INSTRUCTION_SCHEDULING = 64,
    WEFT_OPT_DEAD_CODE_ELIMINATION = 128,
    WEFT_OPT_CONSTANT_FOLDING = 256,
    WEFT_OPT_INLINING = 512,
    WEFT_OPT_MATH_OPTIMIZATION = 1024,
    WEFT_OPT_MEMORY_POOLING = 2048,
    WEFT_OPT_STAGE_REORDERING = 4096,
    WEFT_OPT_BRANCH_OPTIMIZATION = 8192,
    WEFT_OPT_CACHE_OPTIMIZATION = 16384,
    WEFT_OPT_VECTORIZATION = 32768,
    WEFT_OPT_PARALLEL_MERGING = 65536,

    WEFT_OPT_NONE = 0,
    WEFT_OPT_SIZE_FOCUSED = 2432,
    WEFT_OPT_AGGRESSIVE = 5637,
    WEFT_OPT_MEMORY_FOCUSED = 18466,
    WEFT_OPT_CONSERVATIVE = 18816,
    WEFT_OPT_PERFORMANCE_FOCUSED = 32856,
    WEFT_OPT_COMPREHENSIVE = 131071,
    WEFT_OPT_DEFAULT = WEFT_OPT_COMPREHENSIVE & ~WEFT_OPT_MATH_OPTIMIZATION
};

/* The name of one flag ("KernelFusion"), or NULL if `optimization` is not exactly one flag. */
WEFT_API const char *weft_optimization_name(weft_optimizations optimization);

/* Reads a comma-separated list of flags, presets and `default`, where "-Name" removes one. Names
 * match in any letter case, with or without '-' and '_'. A list that starts with a removal starts
 * from the default. */
WEFT_CHECKED weft_status weft_optimizations_parse(const char *list, weft_optimizations *flags);

/* ---- Contexts and plugins ---- */

typedef struct weft_context weft_context;

typedef enum weft_log_level {
    WEFT_LOG_WARNING = 0,
    WEFT_LOG_INFO = 1,
    WEFT_LOG_DEBUG = 2
} weft_log_level;

/* May be called from any thread, and must not call Weft. */
typedef void weft_log_function(void *user, weft_log_level level, const char *message);

/* Receives the whole text of one call of a kernel's printf, before the launch is done. The text
 * may hold zero bytes. May be called from any thread, and must not call Weft. */
typedef void weft_print_function(void *user, const char *text, size_t bytes);

/* Says whether a plugin file may be loaded. It is called while the context is made, and must not
 * call Weft. A file that it refuses is never opened, and is listed as disabled. */
typedef bool weft_plugin_filter(void *user, const char *path);

/* The backend that "auto" takes whenever it can run the work, however long that would take. */
typedef enum weft_preference {
    WEFT_PREFER_AUTO = 0,
    WEFT_PREFER_CPU = 1,
    WEFT_PREFER_CUDA = 2,
    WEFT_PREFER_OPENCL = 3,
    WEFT_PREFER_DIRECTCOMPUTE = 4,
    WEFT_PREFER_METAL = 5,
    WEFT_PREFER_VULKAN = 6,
    WEFT_PREFER_ROCM = 7
} weft_preference;

typedef struct weft_context_options {
    size_t size;
    const char *plugin_path; /* More plugin folders, as in PATH. NULL: $WEFT_PLUGIN_PATH. */
    const char *cache_dir;   /* NULL: $WEFT_CACHE_DIR, or the user's cache. "": no cache. */
    uint32_t threads;        /* CPU threads. 0: $WEFT_THREADS, or all that the process may use. */
    weft_preference preference;
    weft_log_function *log; /* Without one, Weft logs nothing. */
    void *log_user;
    weft_print_function *print; /* Without one, kernels print to standard output. */
    void *print_user;
    weft_plugin_filter *plugin_filter; /* Without one, every plugin is loaded. */
    void *plugin_filter_user;
} weft_context_options;

/* Finds the plugins, and starts no driver. `options` may be NULL. */
WEFT_CHECKED weft_status weft_context_create(const weft_context_options *options,
                                             weft_context **context);

/* Waits for queued work, then frees all that belongs to the context. No other thread may be using
 * it. */
WEFT_API void weft_context_destroy(weft_context *context);

typedef enum weft_backend {
    WEFT_BACKEND_CPU = 0,
    WEFT_BACKEND_CUDA = 1,
    WEFT_BACKEND_OPENCL = 2,
    WEFT_BACKEND_METAL = 3,
    WEFT_BACKEND_VULKAN = 4,
    WEFT_BACKEND_DIRECTCOMPUTE = 5,
    WEFT_BACKEND_ROCM = 6,
    WEFT_BACKEND_OTHER = 255 /* Other vendors' plugins, told apart by name. */
} weft_backend;

typedef enum weft_plugin_status {
    WEFT_PLUGIN_READY = 0,
    WEFT_PLUGIN_UNAVAILABLE = 1, /* A sound plugin whose driver or hardware is missing. */
    WEFT_PLUGIN_FAILED = 2,      /* Not a plugin that this runtime can use. */
    WEFT_PLUGIN_DISABLED = 3
} weft_plugin_status;

typedef struct weft_plugin_info {
    size_t size;
    const char *name;
    const char *path;
    weft_plugin_status status;
    /* It has never run on the hardware that it is written for, so "auto" and "rank" take a device
     * of it only after a self-test. */
    bool is_unproven;
    const char *reason; /* Why it is not ready; otherwise "". */
} weft_plugin_info;

/* Lists every plugin file that was tried. Starts the drivers, to learn their status. */
WEFT_CHECKED weft_status weft_context_plugins(weft_context *context,
                                              const weft_plugin_info *const **plugins,
                                              size_t *count);

/* ---- Devices ---- */

typedef enum weft_device_kind {
    WEFT_DEVICE_CPU = 0,
    WEFT_DEVICE_DISCRETE_GPU = 1,
    WEFT_DEVICE_INTEGRATED_GPU = 2,
    WEFT_DEVICE_ACCELERATOR = 3
} weft_device_kind;

/* A device is its description. Other calls name it by `id`. */
typedef struct weft_device {
    size_t size;
    const char *id;     /* "cuda:1" */
    const char *plugin; /* "cuda" */
    const char *name;
    const char *driver;
    const char *warning; /* A known fault or limit of this device; otherwise "". */
    weft_backend backend;
    weft_device_kind kind;
    bool is_software;       /* An interpreter, or another API's stand-in for hardware. */
    uint32_t compute_units; /* 0 if the driver does not say. */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t local_memory_bytes;
    uint32_t max_group_items;
    uint32_t max_group_size[3];
    weft_features features;          /* All that a kernel may use here. */
    weft_features emulated_features; /* Those of `features` that Weft emulates. */
    const char *pci_address;         /* "0000:65:00.0", or "" if it is not known. */
    const char *uuid;                /* In 8-4-4-4-12 hexadecimal digits, or "". */
    /* The devices that are this same hardware, itself included, with the best first. Read these two
     * only after weft_context_devices() has returned, since it takes every driver to know. */
    const struct weft_device *const *routes;
    size_t route_count;
} weft_device;

/* Lists the devices of every plugin, so hardware appears once for each of its routes. Starts the
 * drivers. */
WEFT_CHECKED weft_status weft_context_devices(weft_context *context,
                                              const weft_device *const **devices, size_t *count);

/* Finds one device, starting only the drivers that it must. A selector is "auto", a plugin's name,
 * a device id, or "rank", which shares a machine's devices among its MPI or Slurm ranks. NULL means
 * $WEFT_DEVICE, or "auto". A named device never falls back. With no work to judge by, "auto" gives
 * the best kind of device, which need not be where an "auto" queue sends a launch. */
WEFT_CHECKED weft_status weft_context_find_device(weft_context *context, const char *selector,
                                                  const weft_device **device);

/* ---- Sensors ---- */

typedef enum weft_sensor {
    WEFT_SENSOR_UTILIZATION = 0,     /* From 0 to 1. */
    WEFT_SENSOR_MEMORY_USED = 1,     /* Bytes. */
    WEFT_SENSOR_MEMORY_TOTAL = 2,    /* Bytes. */
    WEFT_SENSOR_TEMPERATURE = 3,     /* Degrees Celsius. */
    WEFT_SENSOR_POWER = 4,           /* Watts. */
    WEFT_SENSOR_POWER_LIMIT = 5,     /* Watts. */
    WEFT_SENSOR_ENERGY = 6,          /* Joules, as a count that only grows until a reset. */
    WEFT_SENSOR_CORE_CLOCK = 7,      /* Hertz. */
    WEFT_SENSOR_MEMORY_CLOCK = 8,    /* Hertz. */
    WEFT_SENSOR_FAN = 9,             /* A share of full speed. */
    WEFT_SENSOR_THROTTLED = 10,      /* 1 while something holds the device back, otherwise 0. */
    WEFT_SENSOR_ECC_CORRECTED = 11,  /* A count of errors. */
    WEFT_SENSOR_ECC_UNCORRECTED = 12 /* The same. */
} weft_sensor;

typedef struct weft_reading {
    size_t size;
    weft_sensor sensor;
    const char *name;   /* With its unit: "temperature_celsius". */
    double value;       /* NaN if it is not known. */
    const char *source; /* Where the value is from; otherwise "". */
    const char *reason; /* Why there is no value; otherwise "". */
} weft_reading;

typedef struct weft_process {
    size_t size;
    uint64_t id;
    const char *name;    /* "" if it is not known. */
    double memory_bytes; /* On the device. NaN if it is not known. */
} weft_process;

/* What a device's sensors read at one time. It never changes. */
typedef struct weft_sample {
    size_t size;
    const weft_device *device;
    double time;                         /* In seconds since 1970. */
    const weft_reading *const *readings; /* Indexed by weft_sensor. */
    size_t reading_count;
    const weft_process *const *processes; /* Those that use the device. */
    size_t process_count;
    const char *process_reason; /* Why some or all of them are missing; otherwise "". */
    const char *fault;          /* Why the device is gone or does not answer; otherwise "". */
} weft_sample;

/* Reads a device's sensors, through all of its routes. This makes no context on a GPU, and does not
 * wake one that is suspended. A rate may be unknown until the context's second sample of it. */
WEFT_CHECKED weft_status weft_sample_create(weft_context *context, const char *selector,
                                            const weft_sample **sample);
WEFT_API void weft_sample_destroy(const weft_sample *sample);

/* ---- Queues and events ---- */

/* A queue runs its commands in order, while the caller goes on. Commands of different queues are
 * ordered by the buffers they share: each waits for earlier ones that write what it uses, or use
 * what it writes. A command that reads the output of a failed one fails too, unless that failure
 * has been reported. Queueing waits while a queue holds 1024 commands. */
typedef struct weft_queue weft_queue;

/* The outcome of one command. Calls that make one take NULL where it is not wanted. */
typedef struct weft_event weft_event;

/* `selector` is as in weft_context_find_device(). With "auto", each launch goes to the device that
 * is predicted to finish it first. */
WEFT_CHECKED weft_status weft_queue_create(weft_context *context, const char *selector,
                                           weft_queue **queue);

/* Waits for all commands so far, and returns the first failure since the last call. */
WEFT_CHECKED weft_status weft_queue_finish(weft_queue *queue);

/* Waits for the queue's commands first. */
WEFT_API void weft_queue_destroy(weft_queue *queue);

typedef struct weft_event_info {
    size_t size;
    const weft_device *device; /* Where the command ran. */
    double queued_seconds;     /* From submission until it started. */
    double transfer_seconds;   /* Moving its buffers to the device. */
    double run_seconds;
} weft_event_info;

/* Waits for the command and returns its status. `info` may be NULL. */
WEFT_CHECKED weft_status weft_event_wait(weft_event *event, const weft_event_info **info);

/* Says whether weft_event_wait() would return at once. */
WEFT_API bool weft_event_is_done(weft_event *event);

WEFT_API void weft_event_destroy(weft_event *event);

/* ---- Buffers ---- */

/* Bytes that belong to the context, and move to whichever device needs them. */
typedef struct weft_buffer weft_buffer;

/* Makes a buffer of zeros. `bytes` may be 0. */
WEFT_CHECKED weft_status weft_buffer_create(weft_context *context, size_t bytes,
                                            weft_buffer **buffer);

/* Makes a buffer of zeros that the host and one device with UnifiedMemory both use in place, so
 * mapping it copies nothing and always gives the same address. Other devices get copies as usual.
 * `selector` is as in weft_context_find_device(). */
WEFT_CHECKED weft_status weft_buffer_create_unified(weft_context *context, const char *selector,
                                                    size_t bytes, weft_buffer **buffer);

/* Makes a buffer of the caller's memory, which CPU devices use in place. Until the buffer is
 * destroyed, touch that memory only while it is mapped; mapping returns the same address. */
WEFT_CHECKED weft_status weft_buffer_wrap(weft_context *context, void *memory, size_t bytes,
                                          weft_buffer **buffer);

/* Makes a sub-buffer: a view of part of `parent`, which shares its contents. */
WEFT_CHECKED weft_status weft_buffer_slice(weft_buffer *parent, size_t offset, size_t bytes,
                                           weft_buffer **buffer);

WEFT_API size_t weft_buffer_size(const weft_buffer *buffer);

typedef enum weft_access {
    WEFT_ACCESS_NONE = 0,
    WEFT_ACCESS_READ = 1,
    WEFT_ACCESS_WRITE = 2,
    WEFT_ACCESS_READ_WRITE = 3
} weft_access;

/* Waits for the commands that would race with `access`, and gives the contents as host memory.
 * Fails if a command that wrote them failed and nothing has reported that yet. Until the buffer is
 * unmapped as often as it was mapped, a command that would race with `access` is refused. */
WEFT_CHECKED weft_status weft_buffer_map(weft_buffer *buffer, weft_access access, void **memory);
WEFT_CHECKED weft_status weft_buffer_unmap(weft_buffer *buffer);

/* Copy to and from host memory, waiting as weft_buffer_map() does. */
WEFT_CHECKED weft_status weft_buffer_read(weft_buffer *buffer, size_t offset, void *to,
                                          size_t bytes);
WEFT_CHECKED weft_status weft_buffer_write(weft_buffer *buffer, size_t offset, const void *from,
                                           size_t bytes);

/* Repeats a pattern of 1 to 128 bytes over a range, whose length is a multiple of the pattern's. */
WEFT_CHECKED weft_status weft_queue_fill(weft_queue *queue, weft_buffer *buffer, size_t offset,
                                         size_t bytes, const void *pattern, size_t pattern_bytes,
                                         weft_event **event);

/* The two ranges must not overlap. */
WEFT_CHECKED weft_status weft_queue_copy(weft_queue *queue, weft_buffer *to, size_t to_offset,
                                         weft_buffer *from, size_t from_offset, size_t bytes,
                                         weft_event **event);

/* For wrapped memory, first waits for its commands and leaves the final contents in it. Slices and
 * launches that still refer to that memory then give WEFT_ERROR_STATE. */
WEFT_API void weft_buffer_destroy(weft_buffer *buffer);

/* ---- Programs and kernels ---- */

/* One checked OpenCL C source. Device code is made when a launch is prepared. */
typedef struct weft_program weft_program;

typedef struct weft_program_options {
    size_t size;
    const char *name;         /* For messages, and the base of #include "...". NULL: "<source>". */
    const char *const *flags; /* "-DN=4", "-Idir", "-cl-...": one flag each, ending with NULL. */
    bool forbids_includes;    /* Makes #include an error, for source that is not trusted. */
    /* An access outside its buffer or array is not made, and gives WEFT_ERROR_KERNEL. Slower. */
    bool checks_bounds;
    const char *optimizations; /* As weft_optimizations_parse() reads. NULL: the default. */
} weft_program_options;

/* An error's message has the file, line and column, the source line and a caret. `options` may be
 * NULL. */
WEFT_CHECKED weft_status weft_program_create(weft_context *context, const char *source,
                                             const weft_program_options *options,
                                             weft_program **program);

/* The same for a file, whose path is the default name. */
WEFT_CHECKED weft_status weft_program_load(weft_context *context, const char *path,
                                           const weft_program_options *options,
                                           weft_program **program);

/* A program whose kernels are the library's routines. They are launched, and added to pipelines, as
 * any kernel is, but with a NULL range. `optimizations` is as in weft_program_options. */
WEFT_CHECKED weft_status weft_library_create(weft_context *context, const char *optimizations,
                                             weft_program **program);

/* The compiler's warnings, or "". */
WEFT_API const char *weft_program_warnings(const weft_program *program);

WEFT_API void weft_program_destroy(weft_program *program);

typedef enum weft_type {
    WEFT_TYPE_BYTES = 0, /* A struct, a union or void: only its size is checked. */
    WEFT_TYPE_CHAR = 1,
    WEFT_TYPE_UCHAR = 2,
    WEFT_TYPE_SHORT = 3,
    WEFT_TYPE_USHORT = 4,
    WEFT_TYPE_INT = 5,
    WEFT_TYPE_UINT = 6,
    WEFT_TYPE_LONG = 7,
    WEFT_TYPE_ULONG = 8,
    WEFT_TYPE_HALF = 9,
    WEFT_TYPE_BFLOAT16 = 10,
    WEFT_TYPE_FLOAT = 11,
    WEFT_TYPE_DOUBLE = 12
} weft_type;

typedef enum weft_arg_kind {
    WEFT_ARG_VALUE = 0,
    WEFT_ARG_BUFFER = 1, /* A global or constant pointer. */
    WEFT_ARG_LOCAL = 2   /* A local pointer. */
} weft_arg_kind;

/* A member of a struct or a union. A pointer is a ulong here, and a bool a uchar. */
typedef struct weft_field {
    size_t size;
    const char *name; /* "" for an anonymous struct or union. */
    size_t offset;
    weft_type type; /* For an array, these three describe an element. */
    uint32_t lanes;
    const struct weft_record *record; /* NULL for numbers. */
    const uint64_t *lengths; /* An array's, the outermost first. A flexible one starts with 0. */
    size_t length_count;
} weft_field;

/* The layout of a struct or a union, which is the same on every device. */
typedef struct weft_record {
    size_t size;
    const char *name; /* Its tag, or else the name of its first typedef, or else "". */
    bool is_union;
    size_t bytes, alignment;
    const weft_field *const *fields;
    size_t field_count;
} weft_record;

/* For a pointer, the fields from `type` to `access` describe what it points to. */
typedef struct weft_parameter {
    size_t size;
    const char *name;
    const char *type_name; /* "global const float4 *" */
    weft_arg_kind kind;
    weft_type type;
    uint32_t lanes;     /* 1, or a vector's length. */
    size_t bytes;       /* sizeof, so 16 for a float3; 1 for void. */
    size_t alignment;   /* In bytes. */
    weft_access access; /* What the kernel's code may do to it. */
    /* What a routine of the library takes if the arguments end before this one; or NULL. */
    const struct weft_arg *default_arg;
    const char *hint; /* Its usual value as `weft run` reads it ("like:a", "a.width"), or "". */
    /* For a routine's choice: the names of the values 0, 1 and so on, ending with NULL; or NULL. */
    const char *const *choices;
    const weft_record *record; /* The struct or union that it is or points to; or NULL. */
} weft_parameter;

/* A kernel is its description. */
typedef struct weft_kernel {
    size_t size;
    const char *name;
    const weft_parameter *const *parameters;
    size_t parameter_count;
    weft_features features;      /* What a device needs to run it. */
    uint32_t required_local[3];  /* Its reqd_work_group_size, or zeros. */
    uint64_t local_memory_bytes; /* What it declares, apart from local arguments. */
    const char *refusal;         /* Why no device can run it (it uses images); otherwise "". */
    uint32_t dimensions;         /* How many dimensions of a range its code asks about: 0 to 3. */
    bool is_routine;             /* It is the library's, and so takes no range. */
    const char *summary;         /* A line on what a routine does; otherwise "". */
} weft_kernel;

/* Lists the kernels in source order. */
WEFT_CHECKED weft_status weft_program_kernels(weft_program *program,
                                              const weft_kernel *const **kernels, size_t *count);

/* `name` may be NULL if the program has exactly one kernel. */
WEFT_CHECKED weft_status weft_program_find_kernel(weft_program *program, const char *name,
                                                  const weft_kernel **kernel);

/* Translates a kernel. Give either a `target` ("ir", "opencl", "cuda", "hip", "glsl", "hlsl", "msl"
 * or "c"), which needs no device, or a device `selector`, for what that device is given with the
 * default local size. Free the text with weft_text_destroy(). */
WEFT_CHECKED weft_status weft_kernel_emit(const weft_kernel *kernel, const char *target,
                                          const char *selector, char **text);
WEFT_API void weft_text_destroy(char *text);

/* ---- Ahead of time ---- */

typedef struct weft_bundle_options {
    size_t size;
    /* Ends with NULL. Each is a target ("cpu:avx2"), or a plugin's name for those of its usual
     * targets that this machine can compile for. NULL: every plugin's. */
    const char *const *targets;
    /* Three numbers for each local size that a kernel which looks at its group gets code for. With
     * none, it gets some usual ones. */
    const uint32_t *local_sizes;
    size_t local_size_count;
} weft_bundle_options;

/* A program with its device code, as bytes that later versions of Weft can still run. */
typedef struct weft_bundle {
    size_t size;
    const void *data;
    size_t bytes;
    const char *report;       /* Lines on what it holds, and on what it lacks and why. */
    const char *const *files; /* Those that the source includes, ending with NULL. */
} weft_bundle;

/* Compiles a program's kernels, and needs no device. `options` may be NULL. */
WEFT_CHECKED weft_status weft_bundle_create(weft_program *program,
                                            const weft_bundle_options *options,
                                            const weft_bundle **bundle);
WEFT_API void weft_bundle_destroy(const weft_bundle *bundle);

/* Makes a program of a bundle's bytes, which must stay as they are until the context is destroyed.
 * They hold code that this process will run. A launch that they have no code for is compiled from
 * their copy of the source, with a warning in the log. */
WEFT_CHECKED weft_status weft_program_unbundle(weft_context *context, const void *data,
                                               size_t bytes, weft_program **program);

/* ---- Launches ---- */

/* One argument. Make it with the functions below. */
typedef struct weft_arg {
    weft_arg_kind kind;
    weft_type type;
    size_t bytes;
    weft_buffer *buffer;
    const void *data; /* The value, or NULL if `number` holds it. Copied when it is passed. */
    union {
        int32_t i32;
        uint32_t u32;
        int64_t i64;
        uint64_t u64;
        float f32;
        double f64;
    } number;
} weft_arg;

/* Any value: `type` is that of a scalar or of a vector's elements, or WEFT_TYPE_BYTES. */
static inline weft_arg weft_arg_value(weft_type type, const void *data, size_t bytes)
{
    weft_arg arg = {WEFT_ARG_VALUE, type, bytes, NULL, data, {0}};
    return arg;
}

/* NULL passes a null pointer. */
static inline weft_arg weft_arg_buffer(weft_buffer *buffer)
{
    weft_arg arg = {WEFT_ARG_BUFFER, WEFT_TYPE_BYTES, 0, buffer, NULL, {0}};
    return arg;
}

static inline weft_arg weft_arg_local(size_t bytes)
{
    weft_arg arg = {WEFT_ARG_LOCAL, WEFT_TYPE_BYTES, bytes, NULL, NULL, {0}};
    return arg;
}

/* weft_arg_int(), _uint(), _long(), _ulong(), _float() and _double() each take a number. */
#define WEFT_NUMBER_ARG(name, c_type, type, field)                                                 \
    static inline weft_arg weft_arg_##name(c_type value)                                           \
    {                                                                                              \
        weft_arg arg = weft_arg_value(type, NULL, sizeof value);                                   \
        arg.number.field = value;                                                                  \
        return arg;                                                                                \
    }
WEFT_NUMBER_ARG(int, int32_t, WEFT_TYPE_INT, i32)
WEFT_NUMBER_ARG(uint, uint32_t, WEFT_TYPE_UINT, u32)
WEFT_NUMBER_ARG(long, int64_t, WEFT_TYPE_LONG, i64)
WEFT_NUMBER_ARG(ulong, uint64_t, WEFT_TYPE_ULONG, u64)
WEFT_NUMBER_ARG(float, float, WEFT_TYPE_FLOAT, f32)
WEFT_NUMBER_ARG(double, double, WEFT_TYPE_DOUBLE, f64)
#undef WEFT_NUMBER_ARG

/* The work-items of a launch. Entries past `dimensions` are ignored. */
typedef struct weft_range {
    size_t size;
    uint32_t dimensions; /* 1 to 3. */
    uint64_t global[3];  /* A zero makes a launch that does nothing. */
    uint32_t local[3];   /* Must divide `global`. All zeros: Weft chooses, for any `global`. */
    uint64_t offset[3];
} weft_range;

static inline weft_range weft_range_1d(uint64_t items)
{
    weft_range range = {sizeof range, 1, {items, 1, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline weft_range weft_range_2d(uint64_t width, uint64_t height)
{
    weft_range range = {sizeof range, 2, {width, height, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline weft_range weft_range_3d(uint64_t width, uint64_t height, uint64_t depth)
{
    weft_range range = {sizeof range, 3, {width, height, depth}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

/* A kernel with its range and arguments, checked and compiled once to run many times. One thread at
 * a time may use it. Changing it does not affect what was already submitted. */
typedef struct weft_launch weft_launch;

WEFT_CHECKED weft_status weft_launch_create(weft_queue *queue, const weft_kernel *kernel,
                                            const weft_range *range, const weft_arg *args,
                                            size_t arg_count, weft_launch **launch);

WEFT_CHECKED weft_status weft_launch_set_arg(weft_launch *launch, size_t index, weft_arg arg);
WEFT_CHECKED weft_status weft_launch_set_range(weft_launch *launch, const weft_range *range);

/* Queues the launch. */
WEFT_CHECKED weft_status weft_launch_submit(weft_launch *launch, weft_event **event);

/* Queues the launch and waits for it: the quickest way to a result. A failure is returned here, and
 * not again by weft_queue_finish(). */
WEFT_CHECKED weft_status weft_launch_run(weft_launch *launch);

typedef struct weft_launch_info {
    size_t size;
    const weft_device *device;
    double compile_seconds;  /* Making or loading device code for this launch, so far. */
    bool is_cached;          /* The device's compiler was not needed. */
    const char *explanation; /* Lines that say why this device, and what was done to the kernel. */
    uint64_t launches;       /* In one run: a routine may take several. */
    const char *vendor_library; /* "cuBLAS" if that serves the routine; "" for Weft's own code. */
} weft_launch_info;

/* `info` is valid until the launch is next used. */
WEFT_CHECKED weft_status weft_launch_describe(weft_launch *launch, const weft_launch_info **info);

WEFT_API void weft_launch_destroy(weft_launch *launch);

/* Prepares a launch, queues it and destroys it. */
WEFT_CHECKED weft_status weft_queue_launch(weft_queue *queue, const weft_kernel *kernel,
                                           const weft_range *range, const weft_arg *args,
                                           size_t arg_count, weft_event **event);

/* Gives the very source that the queue's device is given for such a launch, and compiles and runs
 * nothing. Free the text with weft_text_destroy(). */
WEFT_CHECKED weft_status weft_queue_emit(weft_queue *queue, const weft_kernel *kernel,
                                         const weft_range *range, const weft_arg *args,
                                         size_t arg_count, char **text);

/* ---- Pipelines ---- */

/* Launches over named buffers and scalars, which mean what they would if run one by one in the
 * order added. Strings and values are copied. One thread at a time may use a pipeline. */
typedef struct weft_pipeline weft_pipeline;

WEFT_CHECKED weft_status weft_pipeline_create(weft_context *context, weft_pipeline **pipeline);
WEFT_API void weft_pipeline_destroy(weft_pipeline *pipeline);

typedef enum weft_role {
    /* Belongs to the plan, which may remove it. What a run has not written yet is unspecified. */
    WEFT_ROLE_TEMPORARY = 0,
    WEFT_ROLE_INPUT = 1,  /* The application's, and only read. */
    WEFT_ROLE_OUTPUT = 2, /* The application's, and written. It may be read too. */
    WEFT_ROLE_ZEROED = 3  /* A temporary that starts each run as zeros. */
} weft_role;

/* `type` is checked against each kernel's, unless either is WEFT_TYPE_BYTES. */
WEFT_CHECKED weft_status weft_pipeline_add_buffer(weft_pipeline *pipeline, const char *name,
                                                  weft_role role, weft_type type, size_t bytes);

/* A value that may change between runs. `first` gives its type too. */
WEFT_CHECKED weft_status weft_pipeline_add_scalar(weft_pipeline *pipeline, const char *name,
                                                  weft_arg first);

typedef struct weft_stage_arg {
    const char *name; /* Of a buffer or a scalar; or NULL for `fixed`. */
    weft_arg fixed;   /* A value that code may be specialised on, local memory, or a null buffer. */
} weft_stage_arg;

typedef struct weft_stage {
    size_t size;
    const char *name; /* For messages. NULL: the kernel's. */
    const weft_kernel *kernel;
    const weft_range *range;
    const weft_stage_arg *args;
    size_t arg_count;
    const char *device; /* A selector that pins the stage. NULL: the plan's device. */
} weft_stage;

WEFT_CHECKED weft_status weft_pipeline_add_stage(weft_pipeline *pipeline, const weft_stage *stage);

/* Makes the last `stage_count` stages run `times` times. After each time, the buffers of each pair
 * in `swaps` (2 * `swap_count` names) exchange their contents, which costs nothing but for one pass
 * at the end of an odd count. Repeats do not nest. */
WEFT_CHECKED weft_status weft_pipeline_repeat(weft_pipeline *pipeline, size_t stage_count,
                                              uint64_t times, const char *const *swaps,
                                              size_t swap_count);

/* A pipeline as it was then, optimised and compiled, to run many times. One thread at a time may
 * use it. */
typedef struct weft_plan weft_plan;

/* `selector` is as in weft_queue_create(), and `optimizations` as in weft_program_options. */
WEFT_CHECKED weft_status weft_plan_create(weft_pipeline *pipeline, const char *selector,
                                          const char *optimizations, weft_plan **plan);

/* Gives an input or an output its buffer, of exactly its size, or a scalar a new value. Buffers may
 * overlap: the stages then run one by one. */
WEFT_CHECKED weft_status weft_plan_set(weft_plan *plan, const char *name, weft_arg arg);

/* Runs the stages and waits for them. */
WEFT_CHECKED weft_status weft_plan_run(weft_plan *plan);

/* One launch of a plan, which stands for one or more stages. */
typedef struct weft_plan_step {
    size_t size;
    const weft_device *device;
    const size_t *stages; /* Counting from 0, in the order added. */
    size_t stage_count;
    uint64_t times;             /* In one run. */
    const char *vendor_library; /* As in weft_launch_info. */
} weft_plan_step;

typedef struct weft_plan_info {
    size_t size;
    const weft_device *device; /* Of the stages that are not pinned. */
    uint64_t launches;         /* In one run. */
    uint32_t queues;
    uint64_t temporary_bytes; /* All that the plan allocates for its temporaries. */
    double compile_seconds;   /* Planning, and making or loading device code. */
    const char *explanation;  /* What became of each stage, and why any two were not fused. */
    double transfer_seconds;  /* Moving buffers between devices in the latest run. */
    const weft_plan_step *const *steps; /* In the order that they start. */
    size_t step_count;
} weft_plan_info;

/* Describes how the latest run went, or else how the first will. `info` is valid until the plan is
 * next used. */
WEFT_CHECKED weft_status weft_plan_describe(weft_plan *plan, const weft_plan_info **info);

WEFT_API void weft_plan_destroy(weft_plan *plan);

/* ---- Benchmarks ---- */

/* Told what is being measured, and the share of the whole that is done. False cancels the rest. It
 * is called on the caller's thread, many times a second, and never inside a timed run. */
typedef bool weft_progress_function(void *user, const char *name, double done);

typedef struct weft_benchmark_options {
    size_t size;
    const char *filter; /* Parts of the names of measurements, between commas. NULL: all. */
    double seconds;     /* About the most to spend. 0: 40. */
    weft_progress_function *progress;
    void *progress_user;
} weft_benchmark_options;

/* Median times at one size, in seconds. A ceiling has only `resident`, and the others are NaN. */
typedef struct weft_curve_point {
    size_t size;
    uint64_t elements;
    double scalar;         /* A plain C loop on one thread. */
    double resident;       /* On the device, with the data already there. */
    double with_transfers; /* From inputs on the host to outputs on the host. */
} weft_curve_point;

typedef enum weft_outcome {
    WEFT_OUTCOME_MEASURED = 0,
    WEFT_OUTCOME_SKIPPED = 1,
    WEFT_OUTCOME_FAILED = 2 /* The output was wrong, or the device gave an error. */
} weft_outcome;

/* A ceiling or a workload. A figure that does not apply, or was not measured, is NaN. */
typedef struct weft_measurement {
    size_t size;
    const char *name; /* "bandwidth_read", "matmul" */
    bool is_ceiling;
    weft_outcome outcome;
    const char *reason;  /* Why it was skipped, failed or was scaled down; otherwise "". */
    const char *problem; /* What was run: "1024 x 1024". Values compare only if this is equal. */
    double value;
    const char *unit; /* Of `value`: "B/s", "FLOP/s", "OP/s" or "s". */
    double seconds;   /* The median of one run, without compiling or transfers. */
    double spread;    /* The range of the middle half of the samples, over the median. */
    uint32_t samples;
    double compile_seconds;
    const weft_curve_point *const *curve; /* By growing size, up to that of `problem`. */
    size_t curve_count;

    /* For workloads. */
    double transfer_seconds; /* Moving the inputs to the device and the output back. */
    const char *ceiling;     /* The name of the one that bounds it; otherwise "". */
    double ceiling_share;    /* Of what that ceiling allows for as much data. */
    double speedup, speedup_with_transfers; /* Over the scalar loop. */
    /* The number of elements from which it beats that loop at every point, or infinity. */
    double break_even, break_even_with_transfers;
    const char *vendor_library; /* As in weft_launch_info. */
} weft_measurement;

/* It never changes. */
typedef struct weft_benchmark {
    size_t size;
    const weft_device *device;
    const weft_measurement *const *measurements;
    size_t measurement_count;
    bool is_cancelled;      /* What was left then is listed as skipped. */
    bool refreshed_profile; /* "auto" now goes by these ceilings. */
    double seconds;         /* That it took. */
} weft_benchmark;

/* Measures a device, checking every output, and refreshes the stored profile that "auto" uses. A
 * measurement that fails does not fail the call. `options` may be NULL. */
WEFT_CHECKED weft_status weft_benchmark_run(weft_context *context, const char *selector,
                                            const weft_benchmark_options *options,
                                            const weft_benchmark **benchmark);
WEFT_API void weft_benchmark_destroy(const weft_benchmark *benchmark);

#ifdef __cplusplus
}
#endif

#endif
