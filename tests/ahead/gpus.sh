#!/bin/sh
# Bundles for GPUs: they run on the stand-ins for CUDA and HIP and on lavapipe, and the vendors'
# own compilers, where they are installed, make the same bytes twice. Runs from `make check`.
# shellcheck source=tests/ahead/common.sh
. "$TEST_SOURCE_DIR/tests/ahead/common.sh"
command -v c++ >/dev/null || exit 77
export LD_LIBRARY_PATH="$build/.libs"

echo 'kernel void twice(global float *data) { data[get_global_id(0)] *= 2; }' >twice.cl
for target in cuda:sm_80 rocm:gfx90a vulkan:spirv; do
    mkdir "${target%:*}"
    if weft compile twice.cl -o twice --target "$target" >report 2>message; then
        has report "^$target: 1 kernel, "
        (cd "${target%:*}" && weft compile ../twice.cl -o twice --target "$target" --quiet)
        cmp twice.c "${target%:*}/twice.c"
    else
        has message 'there is no\|does not know\|no working'
    fi
done

cat >main.c <<'END'
#include "twice.h"
#include <stdio.h>
int main(int argc, char **argv)
{
    float data[3] = {1, 2, 3};
    weft_context *context;
    weft_queue *queue;
    twice_program program;
    weft_float_buffer buffer;
    weft_launch *launch;
    const weft_launch_info *info;
    weft_range range = weft_range_1d(3);
    int failed = weft_context_create(NULL, &context) ||
                 weft_queue_create(context, argv[argc - 1], &queue) || twice_load(context, &program) ||
                 weft_float_buffer_wrap(context, data, 3, &buffer) ||
                 twice_prepare_twice(program, queue, &range, buffer, &launch) ||
                 weft_launch_run(launch) || weft_launch_describe(launch, &info);
    puts(failed ? weft_error_message() : info->explanation);
    weft_context_destroy(context);
    return failed || data[2] != 6;
}
END
export STAND_IN_FOLDER="$scratch/stand-in" WEFT_CACHE_DIR=
export WEFT_CUDA_DRIVER="$build/tests/cuda/.libs/driver.so" WEFT_NVRTC="$build/tests/cuda/.libs/nvrtc.so"
export WEFT_HIP="$build/tests/rocm/.libs/runtime.so" WEFT_HIPRTC="$build/tests/rocm/.libs/hiprtc.so"
weft compile twice.cl -o twice --target cuda:sm_80 --target cuda:sm_90 --target rocm:gfx90a --quiet
host_cc main.c twice.c -L"$build/.libs" -lweft -o main
# expect DEVICE PATTERN
expect() {
    ./main "$1" >output || fail "$1 failed: $(cat output)"
    has output "$2"
}
expect cuda:0 "the bundle's code for cuda:sm_90"
expect cuda:1 'the bundle has no code for cuda:1'
expect rocm:0 "the bundle's code for rocm:gfx90a"
expect rocm:1 'the bundle has no code for rocm:1'

# Version 1's SPIR-V needs no more than lavapipe has.
cp "$here/version1/header.inc" vulkan/kernels.h
cp "$here/version1/source.inc" vulkan/kernels.c
link_application vulkan
lavapipe=$(weft devices | awk '/^vulkan:[0-9].*llvmpipe/ { print $1; exit }')
if [ -n "$lavapipe" ]; then
    vulkan/application "$lavapipe" >output || fail "$(cat output)"
    has output "^separate: .*the bundle's code for vulkan:spirv"
    has output "^given groups: .*the bundle's code for vulkan:spirv"
    has output '^in place: .*Ahead of time: no'
fi
