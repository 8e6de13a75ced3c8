#!/bin/sh
# Takes a vendor's path: builds the example plugin against the installed header, judges it, and
# installs it under a running daemon. With `all`, it runs the whole conformance suite.
# shellcheck source=tests/kit/installed.sh
. "$TEST_SOURCE_DIR/tests/kit/installed.sh"
need cc
keep_only_cpu_plugins
take_example plugin

"$MAKE"
[ "$(nm -D --defined-only acme.so | awk '{ print $3 }')" = weft_plugin_entry ] ||
    fail "the plugin exports more than its entry"
if readelf -d acme.so | grep libweft; then
    fail "the plugin links libweft"
fi

filters='--filter memory/sub_buffers --filter ranges/queries --filter control/barriers_after'
filters="$filters --filter teardown/saved --filter sensors/"
[ "${1:-}" != all ] || filters=
"$MAKE" check CONFORM_FLAGS="$filters" >report || fail "it does not conform: $(cat report)"
cat report
for check in $filters teardown/saved sensors/; do
    [ "$check" = --filter ] || expect report "^$check.* passed"
done

# A driver that cannot start says what to do.
PATH=/nowhere WEFT_PLUGIN_PATH=$PWD "$bin/weft" plugins >listing
expect listing 'acme +unavailable'
expect listing 'install a C compiler: .*cc: .*not found'

[ -x "$bin/weftd" ] || { echo "skipped: there is no weftd" && exit 77; }
need curl
weftd --listen 127.0.0.1:0 --state-dir state --allow-jobs --drain-seconds 0 >output 2>log &
daemon=$!
trap 'kill $daemon; wait $daemon; rm -rf "$root"' EXIT

# The deadline only keeps a broken test from hanging.
eventually() {
    for _ in $(seq 1200); do
        "$@" && return
        sleep 0.1
    done
    fail "never true: $*: $(cat log answer)"
}

# answers PATTERN PATH [OPTION OF CURL...]
answers() {
    pattern=$1 path=$2
    shift 2
    curl -sS --noproxy '*' -H "Authorization: Bearer $(cat state/admin.token)" "$@" "$url$path" \
        >answer && grep -q -E "$pattern" answer
}

must() {
    answers "$@" || fail "$2 lacks '$1': $(cat answer)"
}

eventually grep -q 'listening on' output
url=$(sed -n 's/.*listening on //p' output)
eventually answers '"cpu:0"' /api/v1/devices
if grep acme answer; then
    fail "the daemon has the device before it is installed"
fi

"$MAKE" install
[ -f "$lib/weft/acme.so" ] || fail "the plugin is not in the plugin folder"
must '"acme"' /api/v1/plugins/rescan -X POST
must '"Acme accelerator"' /api/v1/devices/acme:0

eventually answers sysinfo /api/v1/devices/acme:0/sensors
reading() {
    sed -n -E "s/.*\"$1\": ?\{\"value\": ?([0-9]+).*/\1/p" answer
}
total=$((1024 * $(awk '$1 == "MemTotal:" { print $2 }' /proc/meminfo)))
used=$(reading memory_used_bytes)
if ! [ "$(reading memory_total_bytes)" = $total ] || ! [ "$used" -gt 0 ] ||
    ! [ "$used" -lt $total ]; then
    fail "the sensors do not show the machine's $total bytes"
fi
expect answer 'no thermometer'

must twice /api/v1/kernels \
    -d '{"name": "twice", "source": "kernel void f(global int *x) { x[get_global_id(0)] *= 2; }"}'
must '"id"' /api/v1/jobs -d '{"source": "twice", "device": "acme", "args": {"x": [1, 2, 21]}}'
eventually answers '"state": ?"(done|failed)"' '/api/v1/jobs/1?wait=30'
expect answer '"acme:0"'
must '^\[2, ?4, ?42\]' /api/v1/jobs/1/outputs/x
