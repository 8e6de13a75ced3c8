#!/bin/sh
# seeds.sh TARGET FOLDER: fills a folder with a target's first inputs, from the examples and the
# tests, and prints the words that its inputs may use. Run it in the build folder.
set -eu

target=$1 to=$2
top=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$to"

# Saves each line as a file, with the escapes of a C string undone.
save_lines() {
    count=0
    while IFS= read -r line; do
        count=$((count + 1))
        env printf '%b' "$line" >"$to/line-$count"
    done
}

# The first string on each line of a test's tables.
save_strings() {
    sed -nE 's/^ *(\{|[a-z_A-Z]+\()?"((\\.|[^"\\])*)".*/\2/p' "$@" | sed 's/\\"/"/g' | save_lines
}

words_of() {
    cat "$@" | tr -cs 'A-Za-z0-9_' '\n' | grep -E '^[A-Za-z_].{0,40}$' | LC_ALL=C sort -u
}

quoted_words_of() {
    grep -hoE '"[A-Za-z_][A-Za-z0-9_:.]*"' "$@" | words_of -
}

case $target in
preprocessor)
    save_strings "$top/tests/prelude/preprocessor.c"
    cp "$top"/runtime/library/*.cl "$top/runtime/compiler/prelude/min_max.cl" "$to"
    quoted_words_of "$top"/runtime/compiler/front/macro_*.c "$top"/runtime/compiler/front/prepro*.c
    ;;
kernel)
    sed -n 's/^{.*/kernel void k(global int *p, int n, float4 v)\\n&/p;t;/^[a-z_]/p' \
        "$top/tests/front/messages.txt" | save_lines
    find "$top/examples" "$top/tests" "$top/api/conform" "$top/web" -name '*.cl' \
        -exec awk -v to="$to" -f "$top/tests/fuzz/split.awk" {} +
    # shellcheck disable=SC2016 # These backticks are Markdown's.
    cat "$top"/tests/front/programs/*.cl "$top/docs/built-ins.md" | grep -oE '\w+ ?\(|`\w+`' | words_of -
    quoted_words_of "$top"/runtime/compiler/front/*.c
    # Types are the likeliest words to lead somewhere new, so they are listed often.
    for lanes in '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' '' 2 2 3 3 4 4 4 8 16; do
        printf "%s$lanes\n" char uchar short ushort int uint long ulong half bfloat16 float double
    done
    ;;
cache)
    cache=$(mktemp -d)
    for call in 'vector_add.cl a=iota:8 b=iota:8 c=zeros:8' \
        'blur.cl in=zeros:8x8 out=like:in width=8 height=8' \
        'mandelbrot.cl out=zeros:8x8 width=8 height=8'; do
        # shellcheck disable=SC2086 # The words of a call are its arguments.
        WEFT_CACHE_DIR=$cache ./weft run "$top/examples/"$call --device cpu >/dev/null || true
    done
    find "$cache" -name '*.kernel' | while read -r entry; do
        tail -c +33 "$entry" >"$to/${entry##*/}"
    done
    rm -r "$cache"
    find tests/cpu -name '*.image' -exec cp {} "$to" \; 2>/dev/null || true
    ;;
bundle)
    work=$(mktemp -d)
    for source in examples/saxpy.cl tests/cli/steps.cl tests/features/print.cl \
        tests/features/grid.cl; do
        # Only the last kernel is kept, to keep the index short.
        awk -v to="$work" -f "$top/tests/fuzz/split.awk" "$top/$source"
        ./weft compile "$work/$(grep -cE '^(__)?kernel ' "$top/$source").cl" -o "$work/seed" \
            --target cpu --local 8 --quiet
        printf '%s\n' '#include "seed.c"' '#include <stdio.h>' \
            'int main(void) { fwrite(seed_bundle_words + 5, 1, seed_bundle_words[2], stdout); }' \
            >"$work/index.c"
        cc -o "$work/index" "$work/index.c" && "$work/index" >"$to/${source##*/}"
    done
    rm -r "$work"
    ;;
npy)
    cp "$top"/tests/cli/data/*.npy "$to"
    printf '%s\n' descr fortran_order shape True False b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 V2 V4
    ;;
csv)
    save_strings "$top/tests/cli/csv.c"
    printf '%s\n' nan inf infinity NA e x
    ;;
pipeline)
    cp "$top"/examples/*.json "$top"/web/examples/*.json "$to"
    quoted_words_of "$top"/api/pipeline/*.c "$top"/runtime/library/*.c "$top"/runtime/library/*/*.c
    words_of "$top/tests/cli/pipelines.c" "$top"/examples/*.json
    ;;
rest)
    for file in "$top"/examples/*.json; do
        printf 'POST /api/v1/pipelines\n{"name": "p", "definition": %s}' "$(cat "$file")" \
            >"$to/${file##*/}"
    done
    sed -n 's|^ *"\(/.*\)": {$|GET \1?limit=1\\n|p' "$top/api/rest/openapi.json" |
        sed 's/{[a-z]*}/1/g' | save_lines
    quoted_words_of "$top/api/rest/openapi.json" "$top"/api/arguments/*.c "$top"/runtime/library/*.c
    ;;
esac
