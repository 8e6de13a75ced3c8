# shellcheck shell=sh
# Included by the tests of the installed tree. Each unpacks its own copy outside the checkout, which
# is not where it was installed, and works there with nothing of the build in its environment.
set -eu

fail() {
    echo "$0: $*" >&2
    exit 1
}

need() {
    for tool; do
        command -v "$tool" >/dev/null || { echo "skipped: there is no $tool" && exit 77; }
    done
}

# expect FILE PATTERN
expect() {
    grep -q -E -e "$2" "$1" || fail "$1 lacks '$2': $(cat "$1")"
}

# Copies an installed example, and enters the copy.
take_example() {
    cp -R "$root$TEST_DOCDIR/examples/$1" "$root/$1"
    cd "$root/$1"
}

# So that a test goes the same way with a GPU, and starts no slow driver.
keep_only_cpu_plugins() {
    find "$lib/weft" -maxdepth 1 -name '*.so' ! -name cpu.so ! -name reference.so -delete
}

build=$PWD
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
tar -C "$root" -xf "$build/tests/kit/installed.tar"
cd "$root"

bin=$root$TEST_BINDIR
lib=$root$TEST_LIBDIR
unset WEFT_PLUGIN_PATH WEFT_DEVICE WEFT_TRACE MAKEFLAGS MAKELEVEL MFLAGS
export PATH="$bin:$PATH" LD_LIBRARY_PATH="$lib" PKG_CONFIG_PATH="$root$TEST_PKGCONFIGDIR" \
    WEFT_CACHE_DIR="$root/cache" CC="$TEST_COMPILER" CFLAGS="-Wall -Wextra -Werror $TEST_CFLAGS" \
    LDFLAGS="$TEST_CFLAGS"

# The one prefix that weft.pc does not expect to move.
sed -i "s|^prefix=/usr$|prefix=$root/usr|" "$PKG_CONFIG_PATH/weft.pc"
