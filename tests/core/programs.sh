#!/bin/sh
# Runs the C examples, and compares what libweft exports with what weft.h declares.
set -eu

# run EXAMPLE DEVICE
run() {
    WEFT_DEVICE=$2 ${TEST_LAUNCHER:-} "examples/$1${TEST_LAUNCHER:+.exe}"
}

run devices auto | grep '^reference:0 .* MiB'
run vector_add reference | grep '^10000 sums are right'
if message=$(run vector_add nowhere 2>&1); then
    exit 1
fi
echo "$message" | grep "no device 'nowhere'"

declared=$(sed -nE 's/^WEFT_(API|CHECKED) [^(]*(weft_[a-z_]+)\(.*/\2/p' \
    "${srcdir:?}/runtime/include/weft/weft.h" | sort)
if [ -n "${TEST_LAUNCHER:-}" ]; then
    exported=$(objdump -p .libs/libweft-0.dll |
        sed -nE '/Ordinal.Name Pointer/,/^$/s/^\s*\[ *[0-9]+\] (.*)/\1/p' | sort)
else
    exported=$(nm -D --defined-only .libs/libweft.so | awk '$2 != "A" { sub(/@.*/, ""); print $3 }' |
        sort -u)
fi
[ "$declared" = "$exported" ]
