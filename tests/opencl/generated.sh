#!/bin/sh
# Generated kernels on the first OpenCL device, against the reference: whole, and split.
set -eu

./weft devices | grep -q '^opencl:0' || exit 77
tests/differential/compare --device opencl --portable --first 0 --count 6
WEFT_LIMITS=groups=2 tests/differential/compare --device opencl --portable --first 6 --count 6
