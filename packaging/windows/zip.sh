#!/bin/bash
# Usage, from the folder of a cross build: zip.sh NAME PREFIX LIBRARIES CHART-JS
# Writes NAME.zip: all that `make install` gives, with the DLLs that it needs and their licences.
# LIBRARIES is the folder that build-aux/windows-libraries.sh filled.
set -euo pipefail

fail() {
    echo "zip.sh: $*" >&2
    exit 1
}

name=$1
prefix=$2
libraries=$3
chart_js=$4

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
top=$work/$name
licences=$top/licenses
MAKEFLAGS='' "$MAKE" -s install DESTDIR="$work/installed" LIBTOOLFLAGS=--quiet >/dev/null
mv "$work/installed$prefix" "$top"
find "$top" \( -name '*.la' -o -path '*/bin/*.dll.a' \) -delete
rm -rf "$top"/share/{bash-completion,man}
install -D -m 644 "$(dirname "$0")/../../LICENSE" "$licences/weft.txt"

# Copies the DLLs that a file imports, and theirs. Those that LIBRARIES lacks are Windows's own.
add_imports() {
    local dll
    for dll in $("$OBJDUMP" -p "$1" | sed -n 's/^\tDLL Name: //p'); do
        [[ ! -e $top/bin/$dll ]] || continue
        if [[ -e $libraries/bin/$dll ]]; then
            cp "$libraries/bin/$dll" "$top/bin"
            cp "$libraries/share/licenses/$dll.txt" "$licences"
            add_imports "$top/bin/$dll"
        elif [[ $dll == lib* ]]; then
            fail "${1##*/} needs $dll, which is not in $libraries/bin"
        fi
    done
}

mapfile -t binaries < <(find "$top/bin" -name '*.exe' -o -name '*.dll')
for binary in "${binaries[@]}"; do
    add_imports "$binary"
done
find "$top/bin" \( -name '*.exe' -o -name '*.dll' \) -exec "$STRIP" {} +
{
    echo "The DLLs of other projects were built from these source packages of Debian, unchanged:"
    (cd "$libraries/built" && grep -H '' -- * | sed 's/:/ /')
} >"$licences/sources.txt"

if [[ -d $top/share/weft/web ]]; then
    cp "$chart_js" "$top/share/weft/web/chart.js"
    cp /usr/share/doc/libjs-chart.js/copyright "$licences/chart.js.txt"
fi

# Debian's notices only refer to the longer licences.
grep -o -h -E '/usr/share/common-licenses/[A-Za-z]+(-[0-9.]*[0-9])?' "$licences"/* | sort -u |
    while read -r licence; do
        cp "$licence" "$licences/${licence##*/}.txt"
    done

chmod -R u+w "$top"
(cd "$work" && zip -q -r -X archive.zip "$name")
mv "$work/archive.zip" "$name.zip"
echo "Wrote $name.zip"
