#!/bin/sh
# Holds weft.h, plugin.h and libweft's symbols against those of every release.
set -eu
export LC_ALL=C
command -v abidiff >/dev/null || { echo "skipped: there is no abidiff" && exit 77; }

library=$PWD/.libs/libweft.so.0
headers=$TEST_SOURCE_DIR/runtime/include
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "$*"
    exit 1
}

# names FOLDER PATTERN
names() {
    echo '#include <weft/plugin.h>' | $TEST_COMPILER -I"$1" -E -P -xc - | grep -o -E "\b$2" |
        tr -d '(' | sort -u
}

# describe FOLDER LIBRARY: makes a library that has the type of each function of the headers, and an
# array as long as each constant. libweft itself would show abidiff neither plugin.h nor the flags.
describe() {
    {
        echo '#include <weft/plugin.h>'
        names "$1" 'weft_\w+\(' | sed 's/.*/__typeof__(&) *type_of_&;/'
        names "$1" 'WEFT_\w+' | sed 's/.*/char (*value_of_&)[& + 1];/'
    } | $TEST_COMPILER -I"$1" -g -shared -fPIC -xc - -o "$2"
}

# breaks OLD NEW: prints what abidiff finds, less new enumerators and fields at the end of a struct
# that may grow. Bit 4 of its status only says that there are changes.
breaks() {
    abidiff --leaf-changes-only --harmless --no-added-syms "$1" "$2" >changes ||
        [ $(($? & 3)) = 0 ] || echo "abidiff failed"
    awk '
        /summary: |^$/ { next }
        /^.(struct|enum) / { type = $2; sub(/.$/, "", type); end = ""; next }
        /^  type size hasn.t changed|^  [0-9]+ (data member|enumerator) insertions?:/ { next }
        /^  type size changed/ && type !~ /^weft_(arg|stage_arg|binding|plugin_error)$/ {
            end = $5
            next
        }
        /, at offset [0-9]+ / && end != "" && $(NF - 2) >= end + 0 { next }
        /^    .[a-z_]+::[A-Z0-9_]+. value / { next }
        /^[^ ]/ { type = "" }
        { print type ": " $0 }' changes
}

# after EDIT: prints the breaks that an edit of the headers would make.
after() {
    rm -rf edited
    mkdir -p edited/weft
    for header in weft.h plugin.h; do
        sed -E "$1" "$headers/weft/$header" >"edited/weft/$header"
    done
    describe edited edited.so
    breaks now.so edited.so
}

describe "$headers" now.so
nm -D --defined-only "$library" | awk '$2 == "T" { sub(/@@/, "@", $3); print $3 }' | sort >symbols

for release in "$TEST_SOURCE_DIR"/tests/release/versions/*; do
    version=${release##*/}
    describe "$release/include" old.so
    found=$(breaks old.so now.so)
    [ -z "$found" ] || fail "programs written against $version would break: $found"
    grep -e "@WEFT_$version\$" symbols | diff "$release/symbols" - ||
        fail "the symbols of $version changed: a new function needs a new node in libweft.map"
done

found=$(after 's/^\} weft_(range|plugin);/void *more; &/; s/WEFT_OK = 0,/& WEFT_MORE = 99,/
    s/^#define WEFT_PLUGIN_ABI/int weft_more(void);\n&/')
[ -z "$found" ] || fail "additions count as breaks: $found"
for edit in 's/^\} weft_binding;/void *more; &/' 's/uint32_t threads;/& int hole;/' \
    's/uint32_t lanes;/uint32_t width;/' 's/double alpha, beta/double beta, alpha/' \
    's/bool wait,/int wait,/' 's/weft_buffer_size\(/&int more, /' '/weft_event_is_done\(/d' \
    's/WEFT_TARGET_INT16 = 4/WEFT_TARGET_INT16 = 4096/' '/WEFT_SENSOR_FAN =/d'; do
    [ -n "$(after "$edit")" ] || fail "this break is not caught: $edit"
done
