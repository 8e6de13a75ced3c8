/* The interface between Weft and a backend.
 *
 * A plugin is one shared library that exports weft_plugin_entry(). It takes enumerations from
 * weft.h but calls nothing there, so it does not link libweft. It is never unloaded.
 *
 * The runtime checks arguments and limits before it calls a slot, and destroys things before what
 * they were made from. A slot that fails returns a status, writes its cause to `error`, and leaves
 * nothing to destroy. Slots may be called from several threads at once, but a queue is given one
 * command at a time. Each context of a process opens a driver of its own.
 *
 * Structs that start with `size` only gain fields at their end. The reader of one treats fields
 * past `size` as zero. The other structs never change.
 */
#ifndef WEFT_PLUGIN_H
#define WEFT_PLUGIN_H

#include "weft.h"

#include <stdarg.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define WEFT_PLUGIN_ABI 1

#if defined(_WIN32)
#define WEFT_PLUGIN_EXPORT __declspec(dllexport)
#else
#define WEFT_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/* Each plugin defines these for itself. */
typedef struct weft_plugin_driver weft_plugin_driver;
typedef struct weft_plugin_device weft_plugin_device;
typedef struct weft_plugin_memory weft_plugin_memory;
typedef struct weft_plugin_queue weft_plugin_queue;
typedef struct weft_plugin_event weft_plugin_event;
typedef struct weft_plugin_kernel weft_plugin_kernel;
typedef struct weft_plugin_compiler weft_plugin_compiler;

typedef struct weft_plugin_error {
    char message[2048];
} weft_plugin_error;

/* Writes the cause of a failure, and returns `status`. */
#if defined(__MINGW_PRINTF_FORMAT)
__attribute__((format(__MINGW_PRINTF_FORMAT, 3, 4)))
#elif defined(__GNUC__)
__attribute__((format(printf, 3, 4)))
#endif
static inline weft_status
weft_plugin_fail(weft_plugin_error *error, weft_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return status;
}

/* What the runtime tells a driver. It stays valid until the driver is closed. */
typedef struct weft_plugin_host {
    size_t size;
    const char *path;       /* The plugin's own file, absolute. */
    const char *build_id;   /* Identifies the runtime's build, and so its IR. */
    uint32_t threads;       /* The user's limit on CPU threads, or 0. */
    weft_log_function *log; /* Never NULL. */
    void *log_user;
} weft_plugin_host;

/* The language of a compile request's source, and how its entry takes a dispatch. Sources include
 * no files. A kernel finds its place from the API's own group and local ids, which start at zero in
 * every dispatch, and declares all the local memory that it uses. Compile it with no fast math and
 * no contraction, whatever the request's optimizations, and run it with the request's group_size.
 */
typedef enum weft_dialect {
    /* Private to one build of Weft: only for the plugins built with it. */
    WEFT_DIALECT_IR = 0,
    /* C11, which may include the standard headers. The entry runs one whole group:
     *     void ENTRY(void *const *bindings, const void *constants, const uint32_t group[3],
     *                void *scratch);
     * `scratch` is the request's scratch_bytes long, aligned to 128, and the call's own. Private
     * arrays are on the stack. The thread must have the default floating-point environment. */
    WEFT_DIALECT_C = 1,
    /* OpenCL C 1.2. The kernel takes a global pointer for each binding, then the constants as one
     * struct by value. */
    WEFT_DIALECT_OPENCL = 2,
    /* CUDA C++. An extern "C" kernel that takes the same. dialect_version is the compute
     * capability, such as 90. */
    WEFT_DIALECT_CUDA = 3,
    /* GLSL 4.50 for Vulkan 1.1 and later. Binding N is the storage buffer at set 0, binding N; or,
     * with WEFT_TARGET_BUFFER_ADDRESSES, its 64-bit device address is the Nth of a list that the
     * plugin appends to the constants. That block is the push constants if it fits in
     * max_push_constant_bytes, and otherwise one more storage buffer, after any others. */
    WEFT_DIALECT_GLSL = 4,
    /* HLSL for cs_5_0, to be compiled with IEEE strictness. The constants are the cbuffer at b0,
     * rounded up to 16 bytes. Each binding's whole allocation is a structured buffer with a stride
     * of 4, in the register that the request gives, so binding_alignment must be UINT64_MAX.
     * dialect_version is the feature level: 110 has 8 u registers, and 111 has 64. The target has
     * no 8-, 16- or 64-bit types, and its max_binding_bytes is at most 2032 MiB. For Microsoft's
     * compiler, but not vkd3d's, define the macro WEFT_UAV_LOOP as [allow_uav_condition]. */
    WEFT_DIALECT_HLSL = 5,
    /* HIP C++, whose kernel is as CUDA's. Float atomic adds may be unsafe in HIP's sense, so memory
     * must be coarse-grained if the target has their traits. */
    WEFT_DIALECT_HIP = 6,
    /* Metal Shading Language 3.2 or later. [[buffer(0)]] is a list of each binding's 64-bit GPU
     * address, or 8 bytes if there is none, and [[buffer(1)]] is the constants. dialect_version is
     * the language's, such as 32. */
    WEFT_DIALECT_MSL = 7
} weft_dialect;

/* What a target's code can do. The compiler works around what is missing, where it can. */
typedef uint64_t weft_target_traits;
enum {
    WEFT_TARGET_BUFFER_ADDRESSES = 1, /* Only for GLSL. */
    WEFT_TARGET_INT8 = 2,             /* 8-bit integers, in arithmetic and in memory. */
    WEFT_TARGET_INT16 = 4,
    WEFT_TARGET_LONG_ATOMICS = 8,
    WEFT_TARGET_FLOAT_ATOMIC_ADD = 16,
    WEFT_TARGET_DOUBLE_ATOMIC_ADD = 32,
    WEFT_TARGET_FUSED_FMA = 64,       /* The dialect's fma rounds once. */
    WEFT_TARGET_EXACT_DIVISION = 128, /* Float division and sqrt are correctly rounded. */
    WEFT_TARGET_SUBNORMALS = 256,     /* Float arithmetic keeps them. */
    /* For GLSL and HLSL, a fault: the driver takes x + 0 for x, or x * 0 or x - x for 0, even if
     * precise. */
    WEFT_TARGET_FOLDS_FLOATS = 512,
    /* Another: the driver may rewrite comparisons as if there were no NaN. */
    WEFT_TARGET_IGNORES_NAN = 1024
};

/* What the compiler must know to write code for a device. */
typedef struct weft_target {
    size_t size;
    weft_dialect dialect;
    /* What the device does natively. The runtime adds what it emulates, which includes
     * AtomicOperations without WEFT_TARGET_FLOAT_ATOMIC_ADD. Atomics on 32-bit integers are a must.
     */
    weft_features features;
    uint32_t max_group_items;
    uint32_t max_group_size[3];
    uint32_t max_group_count[3]; /* In one dispatch. The runtime splits a larger range. */
    /* The group size to aim for when the user gives none. */
    uint32_t preferred_group_items;
    /* The plugin runs neighbouring groups of one item efficiently, so a kernel that never looks at
     * its group is always given those, and its range is never padded. */
    bool merges_groups;
    uint64_t local_memory_bytes;
    uint64_t private_memory_bytes; /* For one work-item. */
    /* These two count what Weft adds: a binding each for printf and the like, and the range. */
    uint32_t max_bindings;
    uint32_t max_constant_bytes; /* Of a dispatch's block of constants. */
    uint32_t dialect_version;
    weft_target_traits traits;
    uint32_t max_push_constant_bytes; /* Only for GLSL. */
    /* A dispatch's bindings start at multiples of this power of two, and the kernel adds the rest.
     * 0 means any offset, as uses_host_memory requires, and UINT64_MAX only the start of an
     * allocation. Unless it is 0, an empty binding is at offset 0. */
    uint64_t binding_alignment;
    uint64_t max_binding_bytes; /* 0: as large as a buffer can be. */
    /* Where work-items are the lanes of a processor's vectors: a register's size, and how many
     * there are. Otherwise 0. The library chooses its tiles by them. */
    uint32_t vector_bytes, vector_registers;
} weft_target;

typedef struct weft_device_description {
    size_t size;
    const char *name;
    /* Names the driver, its version, and whatever else decides if a saved kernel can be loaded. */
    const char *driver;
    const char *warning; /* May be NULL. */
    weft_device_kind kind;
    bool is_software; /* "auto" and "rank" take it only if there is no hardware. */
    /* Kernels work on host memory in place: bindings are host addresses, and the memory slots are
     * not used. */
    bool uses_host_memory;
    bool lacks_compiler;    /* It only loads saved kernels, so "auto" avoids it. */
    uint32_t vendor_id;     /* The maker's PCI id, such as 0x10de, or 0. */
    uint32_t compute_units; /* 0 if it is not known. */
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes; /* The largest allocation. */
    const weft_target *target;
    /* What tells the runtime that two plugins reach one device. NULL where it is not known. */
    const char *pci_address; /* "0000:65:00.0", in lower case. */
    const uint8_t *uuid;     /* 16 bytes. */
    const uint8_t *luid;     /* 8 bytes. */
} weft_device_description;

/* Nothing that this points to outlives the call. */
typedef struct weft_compile_request {
    size_t size;
    const char *name;   /* The user's name for the kernel, for messages. */
    const char *source; /* Finished source in the target's dialect, ending with a zero byte. */
    size_t source_bytes;
    const char *entry; /* The kernel's name in `source`. */
    uint32_t group_size[3];
    const weft_access *bindings; /* What the kernel does to each buffer of a dispatch. */
    uint32_t binding_count;
    uint32_t constant_bytes; /* A multiple of 8. */
    weft_optimizations optimizations;
    uint64_t scratch_bytes; /* For C. For OpenCL, the private arrays of one whole group. */
    /* For HLSL, each binding's register: N for uN, and -1 - N for tN. Bindings have the same one
     * if, and only if, every dispatch gives them the same allocation. */
    const int32_t *registers;
} weft_compile_request;

/* Part of an allocation. A dispatch's may be empty. */
typedef struct weft_binding {
    weft_plugin_memory *memory; /* With uses_host_memory, a host address. */
    uint64_t offset;
    uint64_t bytes;
} weft_binding;

/* Nothing that this points to outlives the call. */
typedef struct weft_dispatch {
    size_t size;
    weft_plugin_kernel *kernel;
    const weft_binding *bindings; /* As many as at compilation. They may overlap. */
    const void *constants;        /* Opaque, and as long as at compilation. Aligned to 16 bytes. */
    uint32_t group_count[3];      /* Never zero. */
    uint64_t origin[3];           /* The first work-item's global id, for messages. */
} weft_dispatch;

/* Takes what a device's sensors read. Strings are copied, a sensor keeps its first known value, and
 * a runtime ignores the sensors that it does not know. */
typedef struct weft_sensor_sink weft_sensor_sink;
struct weft_sensor_sink {
    size_t size;
    /* Another route has answered, so a plugin need add only what its own API knows. */
    bool is_follow_up;
    /* `value` is in the sensor's unit, and `source` names an API or a file. */
    void (*known)(weft_sensor_sink *sink, weft_sensor sensor, double value, const char *source);
    void (*unknown)(weft_sensor_sink *sink, weft_sensor sensor, const char *reason);
    void (*process)(weft_sensor_sink *sink, const weft_process *process);
    /* Ends the list of processes: `reason` is NULL if it is whole, or says why it is not. */
    void (*processes_end)(weft_sensor_sink *sink, const char *reason);
};

/* c = alpha * a * b + beta * c, for `batches` products whose dense, row-major matrices follow each
 * other. a is m by k and b is k by n, or each the other way round if it is transposed. No size is
 * zero. If beta is 0, c is not read. */
typedef struct weft_gemm {
    size_t size;
    weft_type type;        /* Of a and b. */
    weft_type result_type; /* Of c. Sums are kept in 32 bits or more. */
    uint64_t m, n, k, batches;
    bool transposes_a, transposes_b;
    double alpha, beta;
    weft_binding a, b, c; /* Offsets need only be aligned to an element. c overlaps neither. */
    weft_optimizations optimizations;
} weft_gemm;

/* Compiling ahead of time, for targets that have names such as "sm_90". Applications keep the
 * binaries, so what a name stands for never changes, and every later version must load them or
 * fail. All slots are required. */
typedef struct weft_plugin_bundler {
    size_t size;
    const char *const *usual_targets; /* Ends with NULL. */
    /* Needs no driver and no device. `target` lives until the compiler is closed. Gives
     * WEFT_ERROR_NOT_FOUND for a wrong name, and WEFT_ERROR_UNSUPPORTED if a tool is missing. */
    weft_status (*compiler_open)(const weft_plugin_host *host, const char *name,
                                 weft_plugin_compiler **compiler, const weft_target **target,
                                 weft_plugin_error *error);
    void (*compiler_close)(weft_plugin_compiler *compiler);
    /* The binary depends on the request alone, and lasts until the compiler's next call. */
    weft_status (*compile)(weft_plugin_compiler *compiler, const weft_compile_request *request,
                           const void **binary, size_t *bytes, weft_plugin_error *error);
    /* 0 if the device cannot run a target's code. Otherwise, a higher number suits it better. */
    uint32_t (*rank)(weft_plugin_device *device, const char *name);
    /* As kernel_load, but the request's source is empty and `binary` may have any alignment. */
    weft_status (*load)(weft_plugin_device *device, const weft_compile_request *request,
                        const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                        weft_plugin_error *error);
} weft_plugin_bundler;

typedef struct weft_plugin {
    /* These three stay in place in every ABI version. */
    size_t size;
    uint32_t abi;
    const char *name; /* Up to 32 lower-case letters, digits and '-'. Devices are "NAME:INDEX". */

    /* On a machine that shows no GPU, "auto" starts only CPU and OTHER backends. */
    weft_backend backend;
    /* The plugin has never run on the hardware that it is written for. Users are told so, and each
     * of its devices must pass a self-test before "auto" or "rank" takes it. */
    bool is_unproven;

    /* Drivers and devices (required). A context opens the driver when its devices are first asked
     * for. WEFT_ERROR_UNSUPPORTED lists the plugin as unavailable and other errors as failed, so
     * the message should tell the user what to do. After WEFT_ERROR_MEMORY it is tried again. */
    weft_status (*driver_open)(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error);
    void (*driver_close)(weft_plugin_driver *driver);
    /* The description lives until the driver is closed. */
    const weft_device_description *(*device_describe)(weft_plugin_driver *driver, uint32_t index);
    /* Called once, before the device's first work. */
    weft_status (*device_open)(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **device, weft_plugin_error *error);
    void (*device_close)(weft_plugin_device *device);

    /* Kernels (required). `queue` is NULL for a plugin without queues. One kernel may be in several
     * dispatches at once. */
    weft_status (*kernel_compile)(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error);
    void (*kernel_destroy)(weft_plugin_device *device, weft_plugin_kernel *kernel);
    weft_status (*dispatch)(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *dispatch, weft_plugin_error *error);

    /* Saved kernels (both or neither), for the runtime's cache. The bytes that kernel_save gives
     * belong to the kernel, and those that kernel_load gets do not outlive the call. If it fails,
     * the runtime compiles instead. */
    weft_status (*kernel_save)(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error);
    weft_status (*kernel_load)(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                               weft_plugin_error *error);

    /* Optional: one line on what the plugin did to a kernel, which owns the text. */
    const char *(*kernel_explain)(weft_plugin_device *device, weft_plugin_kernel *kernel);

    /* Memory (required without uses_host_memory). `bytes` is never zero. An allocation need not be
     * cleared. Kernels take it to be aligned to 128 bytes, and GLSL and HLSL ones to end on a whole
     * 32-bit word. After WEFT_ERROR_MEMORY the runtime frees what it can and tries again. Reads and
     * writes are complete when they return, and no unfinished command conflicts with them. */
    weft_status (*memory_allocate)(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error);
    void (*memory_free)(weft_plugin_device *device, weft_plugin_memory *memory);
    weft_status (*memory_write)(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error);
    weft_status (*memory_read)(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error);

    /* Optional commands. Without them, or if they return WEFT_ERROR_UNSUPPORTED, the runtime goes
     * through host memory. */
    weft_status (*memory_copy)(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const weft_binding *from,
                               weft_plugin_error *error);
    weft_status (*memory_fill)(weft_plugin_device *device, weft_plugin_queue *queue,
                               const weft_binding *to, const void *pattern, size_t pattern_bytes,
                               weft_plugin_error *error);

    /* Queues and events (all or none). With them, commands may return before they are done, and
     * must run in order. Without them, each is done when it returns, and the runtime supplies the
     * thread that makes it asynchronous. If event_record or event_poll fails, the runtime may free
     * what the commands before that point use, so they must have stopped. An event may be polled
     * while its queue is given a command. */
    weft_status (*queue_create)(weft_plugin_device *device, weft_plugin_queue **queue,
                                weft_plugin_error *error);
    void (*queue_destroy)(weft_plugin_device *device, weft_plugin_queue *queue);
    /* Marks the point after the commands so far, and makes sure that they will start. */
    weft_status (*event_record)(weft_plugin_device *device, weft_plugin_queue *queue,
                                weft_plugin_event **event, weft_plugin_error *error);
    /* Says whether the point was reached, waiting for that if `wait` is set. */
    weft_status (*event_poll)(weft_plugin_device *device, weft_plugin_event *event, bool wait,
                              bool *done, weft_plugin_error *error);
    /* The device's time between two reached points of one queue. */
    weft_status (*event_elapsed)(weft_plugin_device *device, weft_plugin_event *start,
                                 weft_plugin_event *end, double *seconds, weft_plugin_error *error);
    void (*event_destroy)(weft_plugin_device *device, weft_plugin_event *event);

    /* Required for UnifiedMemory without uses_host_memory: as memory_allocate, but the host may use
     * the same bytes at `host` whenever no unfinished command does. memory_free frees it. */
    weft_status (*memory_allocate_unified)(weft_plugin_device *device, uint64_t bytes,
                                           weft_plugin_memory **memory, void **host,
                                           weft_plugin_error *error);

    /* Optional: reads the sensors of a device, which need not be open. It fails only if the device
     * is lost. A driver gets one call at a time, and none for a PCI device that is suspended. */
    weft_status (*device_sense)(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error);

    /* A vendor's matrix product (both or neither). gemm_library gives the static name of the
     * library that would serve one, or NULL to leave it to Weft's kernels. It is given the
     * bindings' offsets, but no memory. gemm is a command, as dispatch is. */
    const char *(*gemm_library)(weft_plugin_device *device, const weft_gemm *gemm);
    weft_status (*gemm)(weft_plugin_device *device, weft_plugin_queue *queue, const weft_gemm *gemm,
                        weft_plugin_error *error);

    /* Optional. Without it, a bundle's kernels reach the plugin through their source. */
    const weft_plugin_bundler *bundler;
} weft_plugin;

/* Given the newest ABI that the runtime knows, returns a static table for that ABI or an older one.
 * A plugin that has none returns its oldest, so that the runtime can say what is wrong. It must do
 * nothing else. */
WEFT_PLUGIN_EXPORT const weft_plugin *weft_plugin_entry(uint32_t abi);

#ifdef __cplusplus
}
#endif

#endif
