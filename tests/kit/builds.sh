#!/bin/sh
# Builds examples/ahead from the installed tree with Make, CMake and Meson. Each must leave a
# finished build alone, and compile the kernels again when a header that only they include changes.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
keep_only_cpu_plugins

# expect_height PROGRAM METRES
expect_height() {
    [ "$("$1")" = "After 2 s the highest is at $2 m" ] || fail "$1 prints '$("$1")', not $2 m"
}

# judge PROGRAM COMMAND...: the command builds the program, in a folder that has the sources.
judge() {
    program=$1
    shift
    "$@"
    expect_height "$program" 980

    made=$(stat -c %y "$program")
    "$@"
    [ "$(stat -c %y "$program")" = "$made" ] || fail "$1 built $program again for nothing"

    # The new field changes kernels.h too, so fall.c must be compiled again.
    sed -i 's/GRAVITY 10.0f/GRAVITY 1.5f/; s/float height/float mass, height/' particle.h
    until [ -n "$(find particle.h -newer "$program")" ]; do
        touch particle.h
    done
    "$@"
    expect_height "$program" 997
}

# Each tool gets its own copy, under a name that a depfile must escape.
enter() {
    cp -R "$root$TEST_DOCDIR/examples/ahead" "$root/with $1"
    cd "$root/with $1"
}

enter make
judge ./fall "$MAKE" WEFTFLAGS='--target cpu'
(export WEFT_TRACE=trace && expect_height ./fall 997)
expect trace ' cpu:0 bundler_load = OK '
if grep kernel_compile trace; then
    fail "the program did not use the code that was built into it"
fi

# A header that is gone must not stop the build that no longer needs it.
mv particle.h renamed.h
sed -i s/particle.h/renamed.h/ kernels.cl
"$MAKE" WEFTFLAGS='--target cpu'
expect_height ./fall 997

rm kernels.h
"$MAKE" -j 4 WEFTFLAGS='--target cpu' >log
[ "$(grep -c ' compile ' log)" = 1 ] || fail "a lost header was not made once: $(cat log)"

need cmake
enter cmake
cmake -B out -DCMAKE_PREFIX_PATH="$lib/cmake" -DWEFTFLAGS='--target;cpu'
judge out/fall cmake --build out
sed -i 's/Weft 0.1/Weft 99/' CMakeLists.txt
! cmake out >log 2>&1 || fail "CMake took this Weft for version 99"
expect log 'requested version "99"'

need meson ninja
enter meson
meson setup out -Dweftflags=--target,cpu
judge out/fall ninja -C out
