#!/bin/sh
# Generated kernels as plain C, against the reference: once optimised, and once with a trap for
# undefined behaviour.
set -eu

export WEFT_PLUGIN_PATH="$PWD/tests/emit/.libs"
WEFT_TEST_CC='cc -O2' tests/differential/compare --device plain-c --first 0 --count 20
WEFT_TEST_CC='cc -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error' \
    tests/differential/compare --device plain-c --first 20 --count 30
