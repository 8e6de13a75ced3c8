#!/bin/sh
# `weft compile` and the files that it writes. Runs from `make check`.
# shellcheck source=tests/ahead/common.sh
. "$TEST_SOURCE_DIR/tests/ahead/common.sh"

# refuses STATUS PATTERN ARGUMENT...
refuses() {
    wanted=$1 pattern=$2 status=0
    shift 2
    weft compile "$@" 2>message || status=$?
    [ "$status" = "$wanted" ] || fail "compile $* gave the status $status"
    has message "$pattern"
}

# rejects PATTERN SOURCE: the C compiler must, and not merely with a warning.
rejects() {
    printf '%s\n' "$2" >wrong.c
    ! host_cc -w -fsyntax-only wrong.c 2>message || fail "this compiled: $2"
    has message "$1"
}

# ---- Two headers in one program, in C and C++ ----

weft compile "$here/awkward.cl" -o awkward --target source 2>message >report
has message "kernel 'picture' gets no function"
has report '^source: '
weft compile "$here/kernels.cl" -o kernels --target source --quiet >report
[ ! -s report ] || fail "--quiet printed something"
weft compile "$here/kernels.cl" -o kernels --target source --json >report
has report '"header": "kernels.h"'
cat >both.c <<'END'
#include "awkward.h"
#include "kernels.h"
#include "awkward.h"
int main(void)
{
    weft_context *context;
    weft_queue *queue;
    awkward_program first;
    kernels_program second;
    weft_range range = weft_range_1d(1);
    static awkward_plain plain;
    static awkward_tight tight;
    static awkward_either either;
    static awkward_wide wide;
    static awkward_struct1_program_ renamed;
    static weft_half half;
    (void)sizeof(awkward_launch_options), (void)sizeof(awkward_frame_buffer_buffer);
    weft_float_buffer huge;
    static float one;
    static weft_uchar3 three;
    int failed = weft_context_create(NULL, &context) ||
                 weft_queue_create(context, "reference", &queue) || awkward_load(context, &first) ||
                 kernels_load(context, &second) || awkward_launch_nothing(first, queue, &range, NULL) ||
                 awkward_launch_delete(first, queue, &range, plain, tight, either, wide, renamed,
                                       half, three, 1, NULL) ||
                 kernels_launch_say(second, queue, &range, 0, NULL) || weft_queue_finish(queue) ||
                 !weft_float_buffer_wrap(context, &one, SIZE_MAX / sizeof one + 2, &huge);
    weft_context_destroy(context);
    return failed;
}
END
host_cc -Wno-psabi both.c awkward.c kernels.c -L"$build/.libs" -lweft -o both
LD_LIBRARY_PATH=$build/.libs ./both >output
has output '^none 0 0.5,0$'
if command -v c++ >/dev/null; then
    c++ -x c++ -std=c++11 -Wall -Wextra -Wpedantic -Wno-psabi -Werror -fsyntax-only \
        -I"$TEST_SOURCE_DIR/runtime/include" both.c kernels.c
fi

# ---- Two libraries with one prefix each keep their own kernels ----

cat >library.c <<'END'
#include "same.h"
int ENTRY(weft_context *context, weft_queue *queue)
{
    same_program program;
    weft_range range = weft_range_1d(1);
    return same_load(context, &program) || same_launch_say(program, queue, &range, NULL) ||
           weft_queue_finish(queue);
}
END
cat >libraries.c <<'END'
#include <weft/weft.h>
int red(weft_context *, weft_queue *), blue(weft_context *, weft_queue *);
int main(void)
{
    weft_context *context;
    weft_queue *queue;
    int failed = weft_context_create(NULL, &context) ||
                 weft_queue_create(context, "reference", &queue) || red(context, queue) ||
                 blue(context, queue);
    weft_context_destroy(context);
    return failed;
}
END
for name in red blue; do
    printf 'kernel void say(void) { printf("%s."); }\n' $name >same.cl
    weft compile same.cl -o same --target source --quiet
    host_cc -shared -fPIC -DENTRY=$name library.c same.c -o lib$name.so
done
host_cc libraries.c -L. -lred -lblue -L"$build/.libs" -lweft -o libraries
LD_LIBRARY_PATH=$build/.libs:$scratch ./libraries >output
has output 'red.blue.'

# ---- A wrong argument or layout does not compile ----

start='#include "awkward.h"
#include "kernels.h"
kernels_program k; awkward_program a; weft_float_buffer floats; weft_int_buffer ints;
kernels_particle_buffer all; kernels_particle one; weft_float4 four; weft_local room;
int f(void) { return'
printf '%s\n' "$start kernels_launch_advance(k, 0, 0, all, one, four, 0); }" >right.c
host_cc -Wno-psabi -fsyntax-only right.c
for call in 'saxpy(k, 0, 0, 1, floats, ints, floats, 0)' 'saxpy(k, 0, 0, 1, floats, floats, 0)' \
    'saxpy(a, 0, 0, 1, floats, floats, floats, 0)' 'sum_groups(k, 0, 0, ints, ints, 64, 0)' \
    'advance(k, 0, 0, floats, one, four, 0)' 'advance(k, 0, 0, all, four, four, 0)' \
    'advance(k, 0, 0, all, one, 1.0f, 0)' 'say(k, 0, 0, room, 0)'; do
    rejects argument "$start kernels_launch_$call; }"
done
rejects 'kernels_particle.position to be 12 bytes at 0' 'struct mine { int id; float position[3]; };
#define WEFT_OWN_kernels_particle struct mine
#include "kernels.h"'
printf '%s\n' 'struct mine { int new, new_; };' '#define namespace 1' \
    '#define WEFT_OWN_awkward_struct1_program_ struct mine' '#include "awkward.h"' >own.c
host_cc -Wno-psabi -fsyntax-only own.c

# ---- The same bytes from another folder, and from files with CRLF and a byte-order mark ----

other='a b#$'
mkdir -p first/parts "$other/parts"
printf '#include "parts/where.h"\nkernel void k(global int *o) { *o = WHERE; }\n' >first/k.cl
printf '#define WHERE sizeof __FILE__\nconstant int one = 1;\n' >first/parts/where.h
for file in k.cl parts/where.h; do
    { printf '\357\273\277' && sed 's/$/\r/' "first/$file"; } >"$other/$file"
done
(cd first && weft compile k.cl -o k --target cpu:sse4 --quiet)
WEFT_CPU_ISA=none WEFT_THREADS=3 weft compile "$scratch/$other/k.cl" -o "$other/k" --target cpu:sse4 \
    --depfile k.d --quiet
cmp first/k.c "$other/k.c"
cmp first/k.h "$other/k.h"

# ---- Make reads the depfile ----

printf 'include k.d\na\\ b\\#$$/k.c:\n\t@echo stale\n' >Makefile
MAKEFLAGS='' "$MAKE" -q || fail "make finds fresh output stale"
touch -t 200001010000 "$other/k.c" "$other/k.cl"
MAKEFLAGS='' "$MAKE" >output
has output stale
rm "$other/parts/where.h"
MAKEFLAGS='' "$MAKE" >output
has output stale

# ---- A failure names its cause, and changes no file ----

cp first/k.c before.c
cp first/parts/where.h before.h
echo 'kernel void k(void) { oops; }' >broken.cl
: >empty.cl
refuses 1 'broken.cl:1:23: error' broken.cl -o first/k
refuses 1 'has no kernels' empty.cl -o first/k
refuses 2 'needs -o NAME' first/k.cl
refuses 2 'would overwrite the source' first/k.cl -o first/parts/where --target source
refuses 2 'written twice' first/k.cl -o first/k --depfile first/k.c
refuses 2 'choose another with --prefix' first/k.cl -o first/3d
refuses 2 "not '16,0'" first/k.cl -o first/k --local 16,0
refuses 2 'sse4, avx2, avx512 and neon' first/k.cl -o first/k --target cpu:sse4 --target cpu:z80
refuses 2 "no target 'abacus'" first/k.cl -o first/k --target abacus
refuses 1 'missing/k.h' first/k.cl -o missing/k
cmp before.c first/k.c
cmp before.h first/parts/where.h
[ "$(echo first/* first/.[!.]*)" = 'first/k.c first/k.cl first/k.h first/parts first/.[!.]*' ] ||
    fail "a file was left behind"
