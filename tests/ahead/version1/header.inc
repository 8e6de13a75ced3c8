/* Written by `weft compile`. Do not edit.
 *
 * kernels_launch_KERNEL() queues a launch, and kernels_prepare_KERNEL() makes one to
 * run many times. To use your own definition of a struct, define
 * WEFT_OWN_kernels_STRUCT as its type before this header. */
#ifndef WEFT_GENERATED_kernels
#define WEFT_GENERATED_kernels

#include <weft/weft.h>

#ifndef WEFT_DEFINES_generated
#define WEFT_DEFINES_generated
#ifdef __cplusplus
#define WEFT_ALIGNED(bytes) alignas(bytes)
#define WEFT_ASSERT static_assert
#else
#define WEFT_ALIGNED(bytes) _Alignas(bytes)
#define WEFT_ASSERT _Static_assert
#endif
#ifdef __GNUC__
#define WEFT_ANONYMOUS __extension__
#define WEFT_INLINE static inline __attribute__((unused, warn_unused_result))
#else
#define WEFT_ANONYMOUS
#define WEFT_INLINE static inline
#endif
#define WEFT_ASSERT_SIZE(type, bytes) \
    WEFT_ASSERT(sizeof(type) == bytes, "kernels take " #type " to have " #bytes " bytes")
#define WEFT_ASSERT_FIELD(type, field, offset, bytes) \
    WEFT_ASSERT(offsetof(type, field) == offset && sizeof(((type *)0)->field) == bytes, \
                "kernels take " #type "." #field " to be " #bytes " bytes at " #offset)

/* A buffer of one type of element. Counts are of elements. */
#define WEFT_BYTES_OF(count, type) \
    (count > SIZE_MAX / sizeof(type) ? SIZE_MAX : count * sizeof(type))
#define WEFT_DEFINE_BUFFER(name, type) \
    typedef struct name { \
        weft_buffer *buffer; \
    } name; \
    WEFT_INLINE weft_status name##_create(weft_context *context, size_t count, \
                                          name *made) \
    { \
        return weft_buffer_create(context, WEFT_BYTES_OF(count, type), &made->buffer); \
    } \
    WEFT_INLINE weft_status name##_wrap(weft_context *context, type *memory, \
                                        size_t count, name *made) \
    { \
        return weft_buffer_wrap(context, memory, WEFT_BYTES_OF(count, type), \
                                &made->buffer); \
    }

/* The size of a local pointer's memory. */
typedef struct weft_local {
    size_t bytes;
} weft_local;
#endif

#ifdef __cplusplus
extern "C" {
#endif
extern const void *const kernels_bundle_52593189dbe316b1;
#ifdef __cplusplus
}
#endif

typedef struct kernels_program {
    weft_program *program;
} kernels_program;

/* The program lasts until it or its context is destroyed. */
WEFT_INLINE weft_status kernels_load(weft_context *context, kernels_program *made)
{
    return weft_program_unbundle(context, kernels_bundle_52593189dbe316b1, 277002,
                                 &made->program);
}

#ifndef WEFT_DEFINES_weft_float_buffer
#define WEFT_DEFINES_weft_float_buffer
WEFT_DEFINE_BUFFER(weft_float_buffer, float)
#endif

#ifndef WEFT_DEFINES_weft_int_buffer
#define WEFT_DEFINES_weft_int_buffer
WEFT_DEFINE_BUFFER(weft_int_buffer, int32_t)
#endif

#ifdef WEFT_OWN_kernels_particle
typedef WEFT_OWN_kernels_particle kernels_particle;
#else
typedef struct kernels_particle {
    float position[3];
    int32_t id;
} kernels_particle;
#endif
WEFT_ASSERT_SIZE(kernels_particle, 16);
WEFT_ASSERT_FIELD(kernels_particle, position, 0, 12);
WEFT_ASSERT_FIELD(kernels_particle, id, 12, 4);

WEFT_DEFINE_BUFFER(kernels_particle_buffer, kernels_particle)

#ifndef WEFT_DEFINES_weft_float4
#define WEFT_DEFINES_weft_float4
typedef struct weft_float4 {
    WEFT_ALIGNED(16) float s[4];
} weft_float4;
#endif

#ifndef WEFT_DEFINES_weft_double_buffer
#define WEFT_DEFINES_weft_double_buffer
WEFT_DEFINE_BUFFER(weft_double_buffer, double)
#endif

/* kernel void saxpy(float a, global const float *x, global const float *y, global float *out) */
WEFT_INLINE weft_status kernels_launch_saxpy(
    kernels_program program, weft_queue *queue, const weft_range *range,
    float a_,
    weft_float_buffer x_,
    weft_float_buffer y_,
    weft_float_buffer out_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_value(WEFT_TYPE_FLOAT, &a_, 4),
        weft_arg_buffer(x_.buffer),
        weft_arg_buffer(y_.buffer),
        weft_arg_buffer(out_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "saxpy", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 4, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_saxpy(
    kernels_program program, weft_queue *queue, const weft_range *range,
    float a_,
    weft_float_buffer x_,
    weft_float_buffer y_,
    weft_float_buffer out_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_value(WEFT_TYPE_FLOAT, &a_, 4),
        weft_arg_buffer(x_.buffer),
        weft_arg_buffer(y_.buffer),
        weft_arg_buffer(out_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "saxpy", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 4, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void reread(global int *first, global int *second) */
WEFT_INLINE weft_status kernels_launch_reread(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer first_,
    weft_int_buffer second_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(first_.buffer),
        weft_arg_buffer(second_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "reread", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 2, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_reread(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer first_,
    weft_int_buffer second_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(first_.buffer),
        weft_arg_buffer(second_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "reread", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 2, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void sum_groups(global const int *in, global int *sums, local int *shared) */
WEFT_INLINE weft_status kernels_launch_sum_groups(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer in_,
    weft_int_buffer sums_,
    weft_local shared_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(in_.buffer),
        weft_arg_buffer(sums_.buffer),
        weft_arg_local(shared_.bytes),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "sum_groups", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 3, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_sum_groups(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer in_,
    weft_int_buffer sums_,
    weft_local shared_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(in_.buffer),
        weft_arg_buffer(sums_.buffer),
        weft_arg_local(shared_.bytes),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "sum_groups", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 3, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void advance(global struct particle *all, struct particle step, float4 scale) */
WEFT_INLINE weft_status kernels_launch_advance(
    kernels_program program, weft_queue *queue, const weft_range *range,
    kernels_particle_buffer all_,
    kernels_particle step_,
    weft_float4 scale_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(all_.buffer),
        weft_arg_value(WEFT_TYPE_BYTES, &step_, 16),
        weft_arg_value(WEFT_TYPE_FLOAT, &scale_, 16),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "advance", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 3, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_advance(
    kernels_program program, weft_queue *queue, const weft_range *range,
    kernels_particle_buffer all_,
    kernels_particle step_,
    weft_float4 scale_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(all_.buffer),
        weft_arg_value(WEFT_TYPE_BYTES, &step_, 16),
        weft_arg_value(WEFT_TYPE_FLOAT, &scale_, 16),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "advance", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 3, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void say(int number) */
WEFT_INLINE weft_status kernels_launch_say(
    kernels_program program, weft_queue *queue, const weft_range *range,
    int32_t number_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_value(WEFT_TYPE_INT, &number_, 4),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "say", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 1, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_say(
    kernels_program program, weft_queue *queue, const weft_range *range,
    int32_t number_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_value(WEFT_TYPE_INT, &number_, 4),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "say", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 1, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void child(global int *data, global int *missing) */
WEFT_INLINE weft_status kernels_launch_child(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_int_buffer missing_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_buffer(missing_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "child", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 2, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_child(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_int_buffer missing_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_buffer(missing_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "child", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 2, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void parent(global int *data, global int *missing) */
WEFT_INLINE weft_status kernels_launch_parent(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_int_buffer missing_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_buffer(missing_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "parent", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 2, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_parent(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_int_buffer missing_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_buffer(missing_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "parent", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 2, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void rotate_all(global int *data) */
WEFT_INLINE weft_status kernels_launch_rotate_all(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "rotate_all", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 1, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_rotate_all(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_int_buffer data_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "rotate_all", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 1, launch);
    if (launch)
        *launch = NULL;
    return status;
}

/* kernel void fuse(global double *data, double a, double b) */
WEFT_INLINE weft_status kernels_launch_fuse(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_double_buffer data_,
    double a_,
    double b_,
    weft_event **event)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_value(WEFT_TYPE_DOUBLE, &a_, 8),
        weft_arg_value(WEFT_TYPE_DOUBLE, &b_, 8),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "fuse", &found);
    if (status == WEFT_OK)
        return weft_queue_launch(queue, found, range, args, 3, event);
    if (event)
        *event = NULL;
    return status;
}

WEFT_INLINE weft_status kernels_prepare_fuse(
    kernels_program program, weft_queue *queue, const weft_range *range,
    weft_double_buffer data_,
    double a_,
    double b_,
    weft_launch **launch)
{
    const weft_arg args[] = {
        weft_arg_buffer(data_.buffer),
        weft_arg_value(WEFT_TYPE_DOUBLE, &a_, 8),
        weft_arg_value(WEFT_TYPE_DOUBLE, &b_, 8),
    };
    const weft_kernel *found;
    weft_status status = weft_program_find_kernel(program.program, "fuse", &found);
    if (status == WEFT_OK)
        return weft_launch_create(queue, found, range, args, 3, launch);
    if (launch)
        *launch = NULL;
    return status;
}

#endif
