/* The contract between the cpu plugin and its code generator, which is a second module so that
 * running compiled kernels never loads LLVM.
 *
 * An image is a relocatable, position-independent ELF object. It has code and read-only data,
 * defines CPU_IMAGE_ENTRY and CPU_IMAGE_INFO, and imports only memcpy, memmove, memset, fma and
 * fmaf. It is the same on every OS: on x86-64 it has the System V calling convention but no red
 * zone, and on AArch64 it leaves x18 alone. It probes its own stack.
 *
 * Applications keep images in their bundles. So a change to anything here but the generator's
 * export needs a new CPU_IMAGE_VERSION, and the plugin must go on loading the old ones. */
#ifndef WEFT_CPU_IMAGE_H
#define WEFT_CPU_IMAGE_H

#include <weft/plugin.h>

enum { CPU_IMAGE_VERSION = 1 };

/* For calls into an image and out of it. */
#if defined(_WIN32) && defined(__x86_64__)
#define CPU_IMAGE_CALL __attribute__((sysv_abi))
#else
#define CPU_IMAGE_CALL
#endif

typedef enum cpu_isa {
    CPU_ISA_SSE4,   /* x86-64-v2 */
    CPU_ISA_AVX2,   /* x86-64-v3 */
    CPU_ISA_AVX512, /* x86-64-v4 */
    CPU_ISA_NEON
} cpu_isa;

static inline unsigned cpu_vector_bytes(cpu_isa isa)
{
    return isa == CPU_ISA_AVX512 ? 64 : isa == CPU_ISA_AVX2 ? 32 : 16;
}

static inline unsigned cpu_vector_registers(cpu_isa isa)
{
    return isa == CPU_ISA_AVX512 || isa == CPU_ISA_NEON ? 32 : 16;
}

#define CPU_IMAGE_ENTRY "weft_image_entry"
#define CPU_IMAGE_INFO "weft_image_info"

/* The groups from `begin` up to `end` on each axis. Never empty, and `end` is below 2^31. */
typedef struct cpu_box {
    uint32_t begin[3], end[3];
    uint32_t modes; /* How to run them. */
} cpu_box;

enum {
    CPU_MODE_STREAMS = 1, /* The data is larger than the caches, so outputs should pass them by. */
    CPU_MODE_OWNS_TALLIES = 2 /* No other thread is using the tallies. */
};

typedef struct cpu_buffer {
    void *start;
    uint64_t bytes;
} cpu_buffer;

/* A tally is a buffer that a kernel only updates, by one kind of atomic whose results it ignores.
 * So each thread may update a copy of its own, and add that in later. */
typedef enum cpu_tally_kind {
    CPU_TALLY_ADD_INT,
    CPU_TALLY_ADD_LONG,
    CPU_TALLY_ADD_FLOAT,
    CPU_TALLY_ADD_DOUBLE,
    CPU_TALLY_OR_INT,
    CPU_TALLY_MIN_INT,
    CPU_TALLY_MAX_INT,
    CPU_TALLY_MIN_UINT,
    CPU_TALLY_MAX_UINT,
    CPU_TALLY_KIND_COUNT
} cpu_tally_kind;

typedef struct cpu_tally {
    uint32_t binding;
    cpu_tally_kind kind;
} cpu_tally;

enum { CPU_MAX_TALLIES = 8 };

enum { CPU_SCRATCH_ALIGNMENT = 128 };

/* Runs a box of groups. No other thread may be using `scratch`, whose contents do not matter.
 * Floating point must be in its default mode. */
typedef CPU_IMAGE_CALL void cpu_image_entry(const cpu_buffer *buffers, const void *constants,
                                            void *scratch, const cpu_box *box);

typedef struct cpu_image_info {
    uint64_t scratch_bytes;
    /* Roughly the instructions that one group takes, if it has no loops; otherwise 0. */
    uint64_t group_cost;
    /* A box is fastest when its sides are multiples of these. */
    uint32_t grain[3];
    uint32_t first_axis; /* The axis of the range that has changed places with x, in every box. */
    uint32_t group_items, binding_count;
    uint32_t can_stream;
    uint32_t tally_count;
    cpu_tally tallies[CPU_MAX_TALLIES];
    char explanation[768]; /* Ends with a zero byte. */
} cpu_image_info;

_Static_assert(sizeof(cpu_box) == 28 && sizeof(cpu_buffer) == 16 && sizeof(cpu_image_info) == 880,
               "bundles hold images of version 1");

/* The generator's one export. It may be called from several threads, and gives an image from
 * malloc(). With no request, it only says whether it can generate for the instruction set. */
#define CPU_GENERATE "weft_cpu_generate"
typedef weft_status cpu_generate_function(const char *build_id, const weft_compile_request *request,
                                          cpu_isa isa, void **image, size_t *bytes,
                                          weft_plugin_error *error);

#endif
