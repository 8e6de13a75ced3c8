#!/bin/sh
# Runs bundles where users do: with no LLVM, on another build of Weft, and on other devices. Runs
# from `make check`.
# shellcheck source=tests/ahead/common.sh
. "$TEST_SOURCE_DIR/tests/ahead/common.sh"
export WEFT_CACHE_DIR=

# run PROGRAM ARGUMENT...
run() {
    "$@" >output || fail "$* failed: $(cat output)"
    has output 'all results are right'
}

# is_all_bundled TARGET
is_all_bundled() {
    lacks output '^warning'
    for title in separate 'in place' null 'given groups' 'chosen groups'; do
        has output "^$title: Device: cpu:0 .*the bundle's code for cpu:$1.*work-items in each vector"
    done
}

case $(uname -m) in
x86_64) oldest=sse4 best=avx2 ;;
*) oldest=neon best=neon ;;
esac
mkdir fresh old
weft compile "$here/kernels.cl" -o fresh/kernels --target "cpu:$oldest" --target "cpu:$best" \
    --local 64 >report
has report "^cpu:$best: 9 kernels"
has report "'sum_groups' has the local sizes 64x1x1 1x1x1"
cp "$here/version1/header.inc" old/kernels.h
cp "$here/version1/source.inc" old/kernels.c
link_application fresh
link_application old

# ---- With this build, a size that the bundle lacks is compiled, and says so ----

export LD_LIBRARY_PATH="$build/.libs"
run old/application auto 48
has output "^warning: kernel 'sum_groups' is compiled from its source.*--local 48,1,1"
has output '^other groups: Device: cpu:0 .*Ahead of time: no'
run old/application reference
has output '^separate: .*the bundle has no code for reference:0'

# ---- Another build of Weft, whose IR would not match, with no code generator ----

id=$(sed 's/.*"\(.*\)".*/\1/' "$build/build_id.c")
other_id=$(echo "$id" | tr 0-9 1-90)
mkdir -p lib/weft
for file in libweft.so.0 weft/cpu.so weft/reference.so; do
    LC_ALL=C sed "s/$id/$other_id/g" "$build/.libs/$file" >"lib/$file"
    ! cmp -s "$build/.libs/$file" "lib/$file" || fail "$file does not have its build's id"
done
export LD_LIBRARY_PATH="$scratch/lib"
run old/application auto
is_all_bundled "$oldest"
export WEFT_CPU_ISA="$oldest"
run fresh/application cpu
is_all_bundled "$oldest"
unset WEFT_CPU_ISA
if [ "$best" = neon ] || grep -q -w avx2 /proc/cpuinfo; then
    run fresh/application auto
    is_all_bundled "$best"
fi

# Any range has groups. A size that needs a compiler goes elsewhere, or fails, and says why.
run fresh/application auto 0
has output "^other groups: Device: cpu:0 .*Work-groups: 1x1x1.*the bundle's code"
run fresh/application auto 48
has output '^warning: using reference:0, which is slow'
has output '^other groups: Device: reference:0.*cpu:0: ruled out: .*code generator'
! fresh/application cpu 48 >output || fail "a kernel was compiled with no code generator"
has output 'weft-backend-cpu-llvm.*--local 48,1,1'
