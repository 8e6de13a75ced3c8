#!/bin/sh
# Runs the C examples, and compares what libweft exports with what weft.h declares.
set -eu

run() {
    ${TEST_LAUNCHER:-} "examples/$1${TEST_LAUNCHER:+.exe}"
}

run devices | grep '^reference:0 .* MiB'
(export WEFT_DEVICE=reference && run vector_add) | grep '^10000 sums are right'
if message=$(export WEFT_DEVICE=nowhere && run vector_add 2>&1); then
    exit 1
fi
echo "$message" | grep "no device 'nowhere'"

declared=$(sed -nE 's/^WEFT_(API|CHECKED) [^(]*(weft_[a-z_]+)\(.*/\2@@WEFT_0.1/p' \
    "${srcdir:?}/runtime/include/weft/weft.h" | sort)
if [ -n "${TEST_LAUNCHER:-}" ]; then
    exported=$(objdump -p .libs/libweft-0.dll |
        sed -nE '/Ordinal.Name Pointer/,/^$/s/^\s*\[ *[0-9]+\] (.*)/\1@@WEFT_0.1/p' | sort)
else
    exported=$(nm -D --defined-only .libs/libweft.so | awk '$2 != "A" { print $3 }' | sort)
fi
[ "$declared" = "$exported" ]
