#!/bin/bash
# Holds the man pages, the completion and the packages' own files to what the programs say.
# Runs from `make check`.
set -euo pipefail

fail() {
    echo "help test: $*" >&2
    exit 1
}

packaging=$TEST_SOURCE_DIR/packaging
build=$PWD
PATH=$build:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
# shellcheck source=/dev/null
. "$build/packaging/completion/weft"

version=$(weft --version | cut -d ' ' -f 2)
grep -q -F "weft ($version-" <(head -n 1 "$packaging/debian/changelog") ||
    fail "debian/changelog does not start with version $version"
grep -q -x "Version: *$version" "$packaging/rpm/weft.spec" || fail "weft.spec is not for $version"

# Prints what bash is offered at the end of a line. It replaces only what follows " ", "=" or ":".
offers() {
    local COMP_LINE=$1 COMP_POINT=${#1} COMPREPLY
    _weft "${1%% *}" "${1##*[ =:]}" || true
    echo "${COMPREPLY[*]}"
}

expect_offers() {
    [[ $(offers "$1") == "$2" ]] || fail "'$1' completes to '$(offers "$1")', and not '$2'"
}

# Usage: expect_described PAGE CALL...
# Each option in the call's help must be offered, and have an entry on the page.
expect_described() {
    local options option offered
    options=$("${@:2}" --help | grep -o -E '^  -([A-Z]|[a-z-]+)') ||
        fail "${*:2} lists no options"
    offered=" $(offers "${*:2} -") "
    for option in $options; do
        [[ $offered == *" $option "* ]] || fail "${*:2} does not complete $option"
        grep -q -E -e "^$option( |[A-Z]|$)" <<<"$1" || fail "the page for ${*:2} lacks $option"
    done
}

# Prints a page's headings and the terms of its entries, without their markup.
terms() {
    sed -n '/^\.SS/p; /^\.TP/{n;p;}' "$build/$1" | sed 's/\\f.//g; s/\\&//g; s/\\-/-/g'
}

commands=$(weft --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
[[ $commands == *compile* ]] || fail "weft --help lists its commands in a new way"
for command in $commands; do
    expect_offers "weft $command" "$command"
    expect_described "$(terms weft.1 | awk -v wanted="$command" '
        $1 == ".SS" { is_wanted = $2 == wanted } is_wanted')" weft "$command"
done

mkdir folder
touch 'two words.npy'
echo 'kernel void first(global int *x) {} kernel void second(global int *x) {}' >pair.cl
expect_offers 'weft run pa' pair.cl
expect_offers 'weft run pair.cl --kernel ' 'first second'
expect_offers 'weft run pair.cl --kernel=s' second
expect_offers 'weft run pair.cl x=@tw' '@two\ words.npy'
expect_offers 'weft run pair.cl --out x=fo' folder/
expect_offers 'weft run pair.cl -I ' folder/
expect_offers 'weft run pair.cl --seed ' ''
expect_offers 'weft run lib:gemm_c' gemm_char
expect_offers 'weft conform --device ref' reference:0

[[ -e $build/weftd ]] || exit 0
expect_described "$(terms weftd.8)" weftd
expect_offers 'weftd --state-dir f' folder/

# The package's file shows each setting with its default, and the daemon takes every line of it.
sed -n 's/^#\([a-z]\)/\1/p' "$packaging/systemd/weftd.conf" >all.conf
weftd --help | sed -n 's/^  --//p' | while read -r name text; do
    [[ $name == config ]] || grep -q "^$name = " <(terms weftd.conf.5) ||
        fail "weftd.conf.5 lacks $name"
    [[ $name =~ ^(config|state-dir|print-link)$ ]] && continue
    value=$(sed -n "s/^$name = //p" all.conf)
    [[ $value ]] || fail "weftd.conf lacks $name"
    [[ $text != *'(default: '* || $text == *"(default: $value)" ]] ||
        fail "weftd.conf has $name = $value, which is not the default"
done
echo 'the end' >>all.conf
message=$(weftd --config all.conf 2>&1) || true
[[ $message == *"all.conf:$(wc -l <all.conf): "* ]] || fail "weftd.conf is refused: $message"
