#!/bin/sh
# Builds each release's example plugin against that release's headers, and runs it on this build.
# Its source must compile against today's headers too.
set -eu
command -v cc >/dev/null || { echo "skipped: there is no cc" && exit 77; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for release in "$TEST_SOURCE_DIR"/tests/release/versions/*; do
    $TEST_CC -std=c11 -Wall -Werror -I"$TEST_SOURCE_DIR/runtime/include" -fsyntax-only \
        "$release/acme.c"
    $TEST_CC -std=c11 -shared -fPIC -pthread -I"$release/include" "$release/acme.c" \
        -o "$scratch/acme.so" -ldl -lm
    WEFT_PLUGIN_PATH=$scratch ./weft conform --device acme --filter memory/sub_buffers \
        --filter teardown/saved --filter sensors/
done
