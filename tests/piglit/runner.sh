#!/bin/sh
# Shows that the piglit runner fails when it should, on cases of our own in piglit's format.
set -eu

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

cat >"$folder/own.cl" <<'END'
/*!
[config]
kernel_name: copy
[test] # 1: exact, with the padding of a 3-element vector
arg_out: 0 buffer float3[1] 1 nan \
                            -inf
arg_in: 1 buffer float[4] 1 nan -inf 7
[test] # 2: two ulp away
arg_out: 0 buffer float[4] repeat 1 tolerance 2 ulp
arg_in: 1 buffer float[4] repeat 0x1.000004p0
[test] # 3: three ulp away
arg_out: 0 buffer float[4] repeat 1 tolerance 2 ulp
arg_in: 1 buffer float[4] 1 1 1 0x1.000006p0
[test] # 4: NaN is near nothing
arg_out: 0 buffer float[4] repeat 1 tolerance 100
arg_in: 1 buffer float[4] repeat nan
[test] # 5: integers that are the same as doubles
arg_out: 0 buffer long[2] repeat 0x7000000000000000
arg_in: 1 buffer long[2] repeat 0x7000000000000001
[test] # 6: an element that is never written
arg_out: 0 buffer int[5] repeat 0
arg_in: 1 buffer int[4] repeat 0
[test] # 7
kernel_name: hang
arg_in: 0 buffer int[1] 1
[test] # 8: refused, unless its groups are changed
local_size: 3 0 0
arg_out: 0 buffer int[4] repeat 0
arg_in: 1 buffer int[4] repeat 0
[test] # 9: runs although an earlier case ended its process
arg_out: 0 buffer float[4] repeat 1 tolerance 0.5
arg_in: 1 buffer float[4] repeat 1.5
!*/
kernel void copy(global int4 *out, global const int4 *in) { *out = *in; }
kernel void hang(global volatile int *flag) { while (*flag) {} }
END
printf '/*!\n[config]\n!*/ syntax error' >"$folder/broken.cl"
printf '/*!\n[config]\nexpect_build_fail: true\n!*/' >"$folder/sound.cl"

# expect STATUS TEXT OPTION...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    ${TEST_LAUNCHER:+"$TEST_LAUNCHER"} "$PIGLIT_RUN" --device reference \
        --failures "$folder/failures" "$@" "$folder" >"$folder/output" 2>&1 || status=$?
    if [ $status != "$wanted" ] || ! grep -q -F "$text" "$folder/output"; then
        cat "$folder/output"
        echo "With $*: expected status $wanted and \"$text\", and the status is $status"
        exit 1
    fi
}

expect 1 'own.cl:7 (): it did not finish in time' --timeout 2
printf '%s\n' broken.cl:1 own.cl:3 own.cl:4 own.cl:5 own.cl:6 own.cl:7 own.cl:8 sound.cl:1 |
    diff - "$folder/failures"
expect 1 'ran 2 of 11 cases: 0 passed, 2 failed' --rerun --filter 'own.cl:@(1|2|3|4)'
expect 0 '2 passed, 0 failed' --filter 'own.cl:@(1|2)'

printf 'target 90\nown.cl:3 Too far.\n' >"$folder/known"
expect 0 'cause: Too far.' --known "$folder/known" --filter own.cl:3
expect 1 'cause: NOT LISTED' --known "$folder/known" --filter own.cl:4
printf 'own.cl:4 Not a number.\n' >>"$folder/known"
expect 1 'the rate is 81.82%' --known "$folder/known" --filter own.cl:3

printf 'target 100\nown.cl:@(3|8) Cannot. Retry with groups of one.\n' >"$folder/known"
expect 0 'It then passes.' --known "$folder/known" --filter own.cl:8
expect 1 '1 of them not as listed' --known "$folder/known" --filter own.cl:3

printf '/*!\n[config]\nrequire_device_extensions: cl_khr_fp64\n!*/ error' >"$folder/wide.cl"
expect 1 'ran 1 of 12 cases: 0 passed' --filter wide.cl
printf 'target 100\nwithout cl_khr_fp64\n' >"$folder/known"
expect 0 'Left out for cl_khr_fp64: 1 cases' --known "$folder/known" --filter own.cl:1
expect 0 'ran 1 of 11 cases' --known "$folder/known" --filter own.cl:1

expect 2 'choose no case' --filter nothing
expect 77 'there is no device absent' --device absent
