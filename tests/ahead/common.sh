# shellcheck shell=sh
# What the scripts here share. Each works in a scratch folder.
set -eu

fail() {
    echo "$0: $*" >&2
    exit 1
}

build=$PWD
here=$TEST_SOURCE_DIR/tests/ahead
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset WEFT_DEVICE WEFT_PLUGIN_PATH

weft() {
    "$build/weft" "$@"
}

# host_cc ARGUMENT...
host_cc() {
    # shellcheck disable=SC2086 # It is a list of words.
    $TEST_CC -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Werror -I. -I"$TEST_SOURCE_DIR" \
        -I"$TEST_SOURCE_DIR/runtime/include" "$@"
}

# link_application FOLDER: makes FOLDER/application from the kernels.c and kernels.h there.
link_application() {
    host_cc -DKERNELS_HEADER="\"$1/kernels.h\"" "$here/application.c" "$1/kernels.c" \
        -L"$build/.libs" -lweft -o "$1/application"
}

# has FILE PATTERN, and lacks FILE PATTERN
has() {
    grep -q -e "$2" "$1" || fail "'$2' is not in: $(cat "$1")"
}

lacks() {
    ! grep -e "$2" "$1" || fail "'$2' is in $1"
}
