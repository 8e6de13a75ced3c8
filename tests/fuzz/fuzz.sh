#!/bin/sh
# fuzz.sh CORPUS SECONDS [TARGET...]: runs each target, or all, under libFuzzer for that long, and
# stops at the first fault. Run it in the build folder, after `make fuzzers`.
set -eu

here=$(dirname "$0") corpus=$1 seconds=$2
shift 2
# shellcheck disable=SC2046 # The folders of inputs are named after the targets.
[ $# -gt 0 ] || set -- $(ls "$here/inputs")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export WEFT_VALIDATE=1 FUZZ_WORDS="$scratch/words" FUZZ_SCRATCH="$scratch/cache"

for target; do
    [ -d "$here/inputs/$target" ] || { echo "there is no target '$target'" >&2; exit 2; }
    case $target in
    cache | bundle) program=runtime bytes=32768 ;;
    kernel) program=runtime bytes=3072 ;;
    preprocessor) program=runtime bytes=1024 ;;
    csv | npy) program=api bytes=512 ;;
    *) program=api bytes=2048 ;;
    esac
    mkdir -p "$corpus/$target"
    "$here/seeds.sh" "$target" "$scratch/$target" >"$FUZZ_WORDS"
    FUZZ_TARGET=$target "fuzz/tests/fuzz/$program" -max_total_time="$seconds" -max_len=$bytes \
        -timeout=60 -rss_limit_mb=3072 -entropic_scale_per_exec_time=1 -print_final_stats=1 \
        -artifact_prefix="$corpus/$target-" "$corpus/$target" "$scratch/$target" \
        "$here/inputs/$target"
done
