/* The two masks of a device, and what they let a kernel use. */
#include "tests/core/fixture.h"

CORE_SUITE(features);

static const weft_features emulable = WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_COOPERATIVE_GROUPS |
                                      WEFT_FEATURE_DYNAMIC_PARALLELISM |
                                      WEFT_FEATURE_ATOMIC_OPERATIONS | WEFT_FEATURE_BFLOAT16 |
                                      WEFT_FEATURE_SIGNED_BYTE | WEFT_FEATURE_MIXED_PRECISION;

static weft_status run(const char *selector, const char *source, weft_buffer *out)
{
    return weft_queue_launch(make_queue(selector), make_kernel(source), RANGE(1),
                             ARGS(weft_arg_buffer(out)), NULL);
}

Test(features, what_a_device_lacks_is_emulated_where_it_can_be)
{
    gpu->target.features = 0;
    cr_assert_eq(find_device("gpu")->features, emulable);
    cr_assert_eq(find_device("gpu")->emulated_features, emulable);

    weft_features native =
        WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_TENSOR_CORES | WEFT_FEATURE_ATOMIC_OPERATIONS;
    host->target.features = plain->target.features = native;
    host->target.traits = WEFT_TARGET_FLOAT_ATOMIC_ADD;
    cr_assert_eq(find_device("host")->features, emulable | WEFT_FEATURE_TENSOR_CORES);
    cr_assert_eq(find_device("host")->emulated_features, emulable & ~native);
    cr_assert_eq(find_device("plain")->emulated_features, emulable & ~WEFT_FEATURE_FLOAT16);
}

Test(features, extension_macros_follow_the_device)
{
    const char *source = "kernel void k(global int *out) { *out = cl_khr_fp16 + 2 * "
                         "cl_khr_local_int32_base_atomics\n"
                         "#ifdef cl_khr_fp64\n + 4\n#endif\n"
                         "#ifdef cl_khr_int64_base_atomics\n + 8\n#endif\n; }";
    gpu->target.features = WEFT_FEATURE_LONG_INTEGER;
    host->target.traits = WEFT_TARGET_LONG_ATOMICS;
    static const int expected[] = {3, 15, 7};
    weft_buffer *out = make_buffer(sizeof(int));
    for (size_t i = 0; i < COUNT_OF(every_device); i++) {
        OK(run(every_device[i], source, out));
        cr_assert_eq(read_int(out, 0), expected[i], "%s", every_device[i]);
    }
}

Test(features, wide_atomics_need_more_than_the_flag)
{
    const char *source = "kernel void k(global long *out) {\n"
                         "atomic_inc((global int *)out);\n"
                         "atom_add(out, 2); }";
    host->target.traits = WEFT_TARGET_LONG_ATOMICS;
    cr_assert_eq(make_kernel(source)->features,
                 WEFT_FEATURE_LONG_INTEGER | WEFT_FEATURE_ATOMIC_OPERATIONS);
    weft_buffer *out = make_buffer(8);
    FAILS(run("gpu", source, out), WEFT_ERROR_UNSUPPORTED,
          "<source>:3:1: kernel 'k' needs AtomicOperations on 64-bit values, which gpu:0");
    OK(run("host", source, out));
    cr_assert_eq(read_int(out, 0), 3);
}
