#!/bin/sh
# Uses the installed library, plugins and program outside the checkout, as a user would.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
cp "$TEST_SOURCE_DIR/examples/vector_add.c" .
export WEFT_DEVICE=cpu

# The library exports its versioned interface, and each module its one entry point.
exports() {
    nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }'
}
exports "$lib/libweft.so" >symbols
grep -q '^weft_context_create@@WEFT_' symbols || fail "weft_context_create has no version"
if grep -v '^weft_[a-z0-9_]*@@\{0,1\}WEFT_' symbols; then
    fail "libweft exports the symbols above"
fi
for plugin in "$lib"/weft/*.so; do
    [ "$(exports "$plugin")" = weft_plugin_entry ] || fail "$plugin exports $(exports "$plugin")"
done

cat >square.cl <<'END'
kernel void square(global const int *in, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = in[i] * in[i];
}
END

# Runs the kernel, and leaves the dynamic loader's account of the run in the file "loaded".
run_square() {
    rm -f out.bin loaded.*
    LD_DEBUG=files LD_DEBUG_OUTPUT=loaded "$bin/weft" run square.cl in=1,2,3,40 out=like:in \
        --out out=out.bin
    cat loaded.* >loaded
    [ "$(od -A n -t d4 out.bin | xargs)" = "1 4 9 1600" ] || fail "the result is wrong"
    grep -q -F "$lib/weft/cpu.so" loaded || fail "the installed plugin was not used"
}

run_square
grep -q -F "$lib/weft/cpu/llvm.so" loaded || fail "a cold run did not load the code generator"
grep -q libLLVM loaded || fail "a cold run did not load LLVM"
run_square
if grep -e libLLVM -e llvm.so loaded; then
    fail "a warm run loaded LLVM"
fi

# pkg-config follows a tree that has moved.
is_same_file() {
    [ "$(realpath -e "$1")" = "$(realpath -e "$2")" ] || fail "pkg-config gives $1 for $2"
}
is_same_file "$("$PKG_CONFIG" --variable=plugindir weft)" "$lib/weft"
is_same_file "$("$PKG_CONFIG" --variable=weft weft)" "$bin/weft"
# shellcheck disable=SC2046,SC2086 # Each of these is a list of words.
$CC $CFLAGS vector_add.c $("$PKG_CONFIG" --cflags --libs weft) -o vector_add
./vector_add

# A machine without the code generator still runs what is in its cache, and explains the rest.
rm "$lib/weft/cpu/llvm.so"
run_square
rm -r cache
if "$bin/weft" run square.cl in=1,2 out=like:in 2>message; then
    fail "a kernel was compiled without the code generator"
fi
grep -q 'LLVM 19' message || fail "the message does not say what to install: $(cat message)"
