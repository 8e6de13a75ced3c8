#!/bin/sh
# With a loader that does not open, the plugin still loads, and says what to install.
set -eu

folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
: >"$folder/libOpenCL.so.1"
LD_LIBRARY_PATH=$folder ./weft plugins | grep -A2 '^opencl' >"$folder/status"
cat "$folder/status"
grep -q unavailable "$folder/status"
grep -q 'the OpenCL loader did not open.*ocl-icd-libopencl1' "$folder/status"
