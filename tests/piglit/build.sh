#!/bin/sh
# Runs piglit's cases that only build a program, or must fail to.
exec ${TEST_LAUNCHER:+"$TEST_LAUNCHER"} "$PIGLIT_RUN" --device reference \
    --known "$(dirname "$0")/build.known" "$PIGLIT_DIR/tests/cl/program/build"
