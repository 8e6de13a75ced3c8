#!/bin/sh
# Holds the manual, or the pages that are named, to an installed Weft. It prints TAP.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
need node cc curl openssl sqlite3 promtool
find "$lib/weft" -maxdepth 1 -name '*.so' ! -name cpu.so ! -name reference.so ! -name vulkan.so \
    -delete
weft devices | grep -q vulkan:0 || { echo "skipped: there is no Vulkan device" && exit 77; }

# Samples can start only these, so one that would change the machine fails in place of doing it.
for tool in as awk cat cc chgrp chmod cmp cp curl cut diff grep head id install ld make mkdir mv \
    openssl pkg-config promtool rm sed sleep sqlite3 tee; do
    ln -s "$(command -v $tool)" "$bin"
done

# The files that samples take from the reader.
cp -R "$root$TEST_DOCDIR/examples" inputs
make_input() {
    echo "kernel void touch(global $2 *x) { x[0] = x[0]; }" >touch.cl
    weft run touch.cl "x=random:$3" --global 1 --device reference --out "x=inputs/$1" >/dev/null
}
make_input photo.png uchar3 48x64
make_input signals.npy float2 4x64
for name in a b x; do make_input $name.npy float 32x32; done
for name in inputs weights; do make_input $name.npy half 8x32; done

export CC=cc TEST_ROOT="$root" TEST_BIN="$bin" TEST_PAGES="$*"
"$TEST_SOURCE_DIR/tests/rest/run.sh" ../manual/samples.mjs
