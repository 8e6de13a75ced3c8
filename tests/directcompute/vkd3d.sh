#!/bin/sh
# Usage: vkd3d.sh SOURCE CODE LOG ENTRY PROFILE
# Runs the vkd3d-compiler that wine.sh has unpacked, with the C library that it was built for.
set -eu

# It takes exponential time over some sources, and nothing else would end it.
# shellcheck disable=SC3045 # Every shell of Debian has it.
ulimit -t 100
libraries=$WEFT_TEST_VKD3D_ROOT/usr/lib/x86_64-linux-gnu
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
    "$WEFT_TEST_VKD3D_ROOT/usr/bin/vkd3d-compiler" -x hlsl -b dxbc-tpf -e "$4" -p "$5" \
    -o "$2" "$1" >"$3" 2>&1
