#!/bin/sh
# Runs piglit's cases that only build a program, or must fail to.
exec tests/piglit/run --device reference "$PIGLIT_DIR/tests/cl/program/build"
