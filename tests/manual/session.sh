#!/bin/bash
# Runs the file "steps", which samples.mjs has made of one page, with the functions below. The
# current block is in the file "sample". The folder "system" stands for the machine's root.
set -u -o pipefail
page=$PWD source=$TEST_SOURCE_DIR daemon=''

mkdir work && cd work || exit
mkdir -p build tests/differential
mkdir -p system/{etc/{weft,prometheus,systemd/system},usr/local,var/lib}
ln -s "$TEST_ROOT$TEST_DOCDIR/../.." system/usr/share
ln -s ../share system/usr/local/share
cp -R "$TEST_ROOT"/inputs/. .
ln -s "$source"/{examples,packaging,tests/manual/frame.h} .
ln -s "$TEST_BIN/weft" build
ln -s "$TEST_BUILD_DIR/tests/differential/compare" tests/differential
cp "$source/packaging/systemd/weftd.conf" system/etc/weft
PATH=$TEST_BIN
: >"$page/output"

# ---- Judging ----

# step PLACE COMMAND. What the step before it printed is in $page/previous.
step() {
    mv "$page/output" "$page/previous"
    eval "$2" >"$page/output" 2>&1 </dev/null && return
    printf '%s: failed: %s\n' "$1" "$2" | cat - "$page/output" >&2
    exit 1
}

# prints TEXT COMMAND
prints() {
    eval "$2" >"$page/printed" 2>&1
    local status=$? pattern
    cat "$page/printed"
    pattern=$(sed 's/[][\\*?]/\\&/g; s/\.\.\./*/g' <<<"$1")
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $status == 0 && $(<"$page/printed") == $pattern ]]
}

# fails_with TEXT COMMAND...
fails_with() {
    "${@:2}" 2>&1 | tee "$page/printed"
    [[ ${PIPESTATUS[0]} == 1 ]] && grep -q -F "$1" "$page/printed"
}

# resembles FILE: it has each line of standard input, but for the numbers.
resembles() {
    cat "$1"
    sed -E 's/[][\\*?+(){}|^$]/\\&/g; s/\.\.\./.*/g; s/(0x[0-9a-f]+|[0-9]+)/[0-9a-fx]+/g' |
        while IFS= read -r pattern; do
            grep -q -x -E -e "$pattern" "$1" || { echo "no line is like $pattern" && exit 1; }
        done
}

# run_by FILE TEXT...: the sample cannot run here, but that test or script does the same.
run_by() {
    local text
    for text in "${@:2}"; do
        grep -q -F -e "$text" "$source/$1" || { echo "$1 no longer has '$text'" && return 1; }
    done
}

is_drop_in() {
    [[ $(head -n 1 sample) == '[Service]' ]] && ! sed 1d sample | grep -v -E '^[A-Z][A-Za-z]+=\S'
}

# ---- C ----

cc() {
    # shellcheck disable=SC2086 # It is a list of words.
    command cc $CFLAGS "$@"
}

# run_program [ARGUMENT OF CC...] <SOURCE
run_program() {
    # shellcheck disable=SC2046 # It is a list of words.
    cc -I. -x c - "$@" $(pkg-config --cflags --libs weft) -o program && ./program
}

# run_statements [BEFORE [AFTER]]: runs the sample in frame.h.
run_statements() {
    printf '#include "frame.h"\nvoid sample(void) {\n%s\n%s\n%s\n}\n' "${1:-}" "$(<sample)" "${2:-}" |
        run_program -Wno-missing-field-initializers
}

# ---- The daemon, on a port of its own whatever a sample says ----

start_daemon() {
    rm -f "$page/announced"
    "$TEST_BIN/weftd" "$@" --listen 127.0.0.1:0 >"$page/announced" 2>"$page/log" &
    daemon=$!
    until address=$(grep -s -o '127.0.0.1:[1-9][0-9]*$' "$page/announced"); do
        kill -0 $daemon || { cat "$page/log" && return 1; }
        sleep 0.02
    done
}

stop_daemon() {
    local running=$daemon
    daemon=''
    [[ ! $running ]] || { kill "$running" && wait "$running"; }
}
trap stop_daemon EXIT

weftd() {
    echo "start it with start_daemon" && false
}

curl() {
    [[ $daemon && $* == *localhost:7470/* ]] || { echo "that is not the test's daemon" && return 1; }
    command curl -q --noproxy '*' --fail --show-error "${@/localhost:7470/$address}"
}

# Does for weftd what its unit does.
systemctl() {
    case $* in
    'start weftd' | 'enable --now weftd')
        start_daemon --config system/etc/weft/weftd.conf --state-dir system/var/lib/weft ;;
    'stop weftd') stop_daemon ;;
    'reload weftd')
        kill -HUP "$daemon" || return
        until grep -q 'the tokens' "$page/log"; do sleep 0.02; done
        grep 'reloaded the tokens' "$page/log" ;;
    *) false ;;
    esac
}

# shellcheck source=/dev/null
. "$page/steps"
