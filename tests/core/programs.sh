#!/bin/sh
# Runs the C examples, and compares what libweft exports with what weft.h declares.
set -eu

examples/devices | grep '^reference:0 .* MiB'
WEFT_DEVICE=reference examples/vector_add | grep '^10000 sums are right$'
if message=$(WEFT_DEVICE=nowhere examples/vector_add 2>&1); then
    exit 1
fi
echo "$message" | grep "no device 'nowhere'"

declared=$(sed -nE 's/^WEFT_(API|CHECKED) [^(]*(weft_[a-z_]+)\(.*/\2@@WEFT_0.1/p' \
    "${srcdir:?}/runtime/include/weft/weft.h" | sort)
exported=$(nm -D --defined-only .libs/libweft.so | awk '$2 != "A" { print $3 }' | sort)
[ "$declared" = "$exported" ]
