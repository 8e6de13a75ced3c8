#!/bin/bash
# Usage: windows-zip.sh ZIP
# Unpacks the zip elsewhere and uses it under a new Wine, which knows nothing of the build. CC is the
# cross compiler.
set -euo pipefail

fail() {
    echo "zip test: $*" >&2
    exit 1
}

work=$(mktemp -d)
unset WINEPATH WEFT_PLUGIN_PATH DISPLAY
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' WEFT_CACHE_DIR=''
export LC_ALL=C.UTF-8
trap 'wineserver -k || true; wait; rm -rf "$work"' EXIT
unzip -q "$1" -d "$work/Prögram Files"
top=$(echo "$work/Prögram Files"/*)
examples=$top/share/doc/weft/examples
cd "$work"
wineboot --init >/dev/null 2>&1

for dll in "$top"/bin/*.dll; do
    [[ $dll == */libweft-*.dll || -s $top/licenses/${dll##*/}.txt ]] || fail "$dll has no licence"
done

cp "$examples/saxpy.cl" .
wine "$top/bin/weft.exe" run saxpy.cl a=2 x=1,2,3 y=1,1,1 n=3 --out y=y.csv --device reference
[[ $(tr -d '\r' <y.csv | xargs) == "3 5 7" ]] || fail "the kernel gave $(cat y.csv)"
wine "$top/bin/weft.exe" plugins >listing
if grep -w failed listing; then
    fail "a plugin did not load"
fi

# shellcheck disable=SC2086 # CC is a list of words.
$CC "$examples/vector_add.c" -I"$top/include" -L"$top/lib" -lweft -o vector_add.exe
WINEPATH=$(winepath -w "$top/bin") WEFT_DEVICE=reference wine vector_add.exe

wine "$top/bin/weftd.exe" --listen 127.0.0.1:0 --state-dir state >log 2>&1 &
until url=$(grep -o 'http://[0-9.:]*' log); do
    kill -0 $! || fail "the daemon stopped: $(cat log)"
    sleep 0.2
done
curl -sSf "$url/" | cmp - "$top/share/weft/web/index.html"
# This machine has the same Chart.js where the build found it, so the zip's copy gets a mark.
echo '// The copy in the zip.' >>"$top/share/weft/web/chart.js"
curl -sSf "$url/chart.js" | cmp - "$top/share/weft/web/chart.js"
echo "$1 passed"
