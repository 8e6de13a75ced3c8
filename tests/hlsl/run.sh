#!/bin/sh
# Runs the emitted HLSL on the test's own plugin: `weft conform`, generated kernels and piglit. With
# no argument it takes a few of each. With "whole SEEDS CASES" it takes all of the first and that
# many of the others, and gives the conformance kernels to vkd3d too, if $VKD3D names its compiler.
set -eu

export WEFT_PLUGIN_PATH="$PWD/tests/hlsl/.libs"
known="$(dirname "$0")/hlsl.piglit"

conform_whole() {
    sources=$(mktemp -d)
    trap 'rm -rf "$sources"' EXIT
    WEFT_TEST_SOURCES=$sources ./weft conform --device hlsl
    if [ -z "${VKD3D-}" ]; then
        echo "skipped: vkd3d's compiler, since VKD3D names none"
        return
    fi
    for source in "$sources"/*; do
        "$VKD3D" -x hlsl -b dxbc-tpf -p cs_5_0 -o "$sources/.out" "$source"
    done
    echo "vkd3d compiled every conformance kernel"
}

if [ "${1-}" = whole ]; then
    conform_whole
    seeds=$2 cases=$3
else
    ./weft conform --device hlsl --filter features/LongInteger --filter atomics/ \
        --filter control/barriers --filter memory/aliases
    seeds=3 cases=10
fi
tests/differential/compare --device hlsl --portable --single --count "$seeds" --jobs "${JOBS:-1}"

# Without piglit, the rest has still passed.
status=0
# shellcheck disable=SC2086 # A list of folders.
tests/piglit/run --device hlsl --known "$known" --sample "$cases" --jobs "${JOBS:-1}" \
    $PIGLIT_FOLDERS || status=$?
[ "$status" = 0 ] || [ "$status" = 77 ]
