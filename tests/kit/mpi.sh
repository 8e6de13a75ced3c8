#!/bin/sh
# Runs the MPI example under Open MPI, from the installed tree.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
need mpicc mpirun ompi_info
keep_only_cpu_plugins
take_example mpi
OMPI_CC=$CC "$MAKE"

# One machine, whatever its size and whoever the user: shared memory between the ranks, loopback
# for the launcher, and no search for remote shells, displays or GPUs. Open MPI leaks by design.
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none \
    OMPI_MCA_osc=sm OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm=isolated OMPI_MCA_ras='^slurm' \
    OMPI_MCA_mpi_yield_when_idle=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
    HWLOC_COMPONENTS=-gl,-opencl TMPDIR="$root" ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"

# Open MPI 4 listens on every interface whichever it uses, so where the system allows it, it gets a
# network that has only loopback.
isolated() {
    if unshare -rn ip link set lo up 2>/dev/null; then
        unshare -rn sh -c 'ip link set lo up && exec "$@"' sh "$@"
    else
        "$@"
    fi
}

# No number of ranks here divides the height.
width=37 height=23 steps=30

# simulate RANKS FILE
simulate() {
    rm -f trace
    isolated mpirun -x WEFT_TRACE="$PWD/trace" --oversubscribe --bind-to none --timeout 600 \
        -n "$1" ./heat $width $height $steps "$2" >report 2>&1 </dev/null
}

# expect_calls COUNT SLOT: so many processes made that call, with success.
expect_calls() {
    callers=$(awk -v slot="$2" '$4 == slot && $6 == "OK" { print $1 }' trace | sort -u | wc -l)
    [ "$callers" = "$1" ] || fail "$callers ranks, not $1, called $2: $(grep kernel_ trace)"
}

# Four ranks race to fill an empty cache. Four more then find in it all that they need.
simulate 4 cold.bin || fail "$(cat report)"
expect report '^rank 1 has rows 5 to 10 on cpu:0$'
grep -q 'kernel_save = OK' trace || fail "no rank saved its kernel"
if find "$WEFT_CACHE_DIR" -name '*.kernel?*' | grep .; then
    fail "the cache has the half-written files above"
fi
simulate 4 warm.bin || fail "$(cat report)"
expect_calls 4 kernel_load
expect_calls 0 kernel_compile

simulate 2 two.bin || fail "$(cat report)"
simulate 1 one.bin || fail "$(cat report)"

# Two stand-in GPUs with memory of their own, whose queues run nothing until they are waited for.
mock=$build/tests/core/.libs/mock.so
[ -f "$mock" ] || fail "there is no $mock"
cp "$mock" "$lib/weft"
simulate 4 gpus.bin || fail "$(cat report)"
[ "$(awk '/^rank/ { print $2, $NF }' report | sort | xargs)" = \
    "0 mock:0 1 mock:1 2 mock:0 3 mock:1" ] || fail "the devices are not shared out: $(cat report)"
[ "$(awk '$4 == "dispatch" { print $1, $3 }' trace | sort -u | cut -d ' ' -f 2 | sort | xargs)" = \
    "mock:0 mock:0 mock:1 mock:1" ] || fail "a rank ran on another device than it says"
[ "$(sed -n 's/.* memory_read from=[^:]*:\([0-9]*\) .*/\1/p' trace | sort -u)" = $((4 * width)) ] ||
    fail "more than a row at a time left a device"

for field in cold warm two gpus; do
    cmp one.bin $field.bin || fail "the field '$field' differs from that of one rank"
done

# The same simulation in doubles, with no strips and no halos.
od -A n -v -t f4 -w4 one.bin | LC_ALL=C awk -v w=$width -v h=$height -v steps=$steps '
    BEGIN {
        for (y = int(h / 8); y < int(h * 5 / 8); y++)
            for (x = int(w / 4); x < int(w / 2); x++)
                now[y * w + x] = 1
        while (steps--) {
            for (i = 0; i < w * h; i++) {
                around = now[i % w ? i - 1 : i] + now[(i + 1) % w ? i + 1 : i]
                around += now[i >= w ? i - w : i] + now[i + w < w * h ? i + w : i]
                later[i] = now[i] + 0.2 * (around - 4 * now[i])
            }
            for (i = 0; i < w * h; i++)
                now[i] = later[i]
        }
    }
    $1 ~ /^[0-9]/ && ($1 - now[NR - 1]) ^ 2 < 1e-11 { right++ }
    END { exit !(NR == w * h && right == NR) }' || fail "the field is wrong"
