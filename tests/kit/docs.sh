#!/bin/sh
# Holds the pages for porters and vendors against the installed tree. In porting.md, each block of C
# is the file that its first line names, and each console block is a session to replay.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
keep_only_cpu_plugins
docs=$TEST_SOURCE_DIR/docs
mkdir samples
cd samples

awk '/^```/ { kind = substr($0, 4); file = ""; next }
     kind == "c" { if (!file) file = $2; print >file }
     kind == "console" { if (sub(/^\$ /, "")) print >"session"; else print >"expected" }' \
    "$docs/porting.md"
for file in *.c *.cl; do
    expect session " $file "
done

cc() {
    # shellcheck disable=SC2086 # Each of these is a list of words.
    command $CC $CFLAGS "$@"
}
# shellcheck source=/dev/null
. ./session >printed
diff expected printed

headers=$("$PKG_CONFIG" --variable=includedir weft)/weft
variables='WEFT_DEVICE WEFT_LIMITS WEFT_PLUGIN_PATH WEFT_TRACE'
for page in porting writing-a-plugin mpi; do
    grep -o -w -E '(weft|WEFT)_[A-Za-z0-9_]+' "$docs/$page.md"
done | sort -u >names
expect names '^weft_queue_launch$'
{
    cat "$headers"/*.h ./*.h ./*.c
    sed -n 's/^WEFT_NUMBER_ARG(\([a-z]*\),.*/weft_arg_\1/p' "$headers/weft.h"
    echo "$variables"
} | grep -o -w -E '(weft|WEFT)_[A-Za-z0-9_]+' | sort -u >known
if comm -23 names known | grep .; then
    fail "the pages use the names above, which do not exist"
fi
