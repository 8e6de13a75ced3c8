#!/bin/sh
# The runner must not pass a test that fails, in whichever way it does.
set -eu

program=tests/runner/outcomes
[ ! -f $program.exe ] || program=$program.exe

run() {
    ${TEST_LAUNCHER:-} $program "$@" 2>&1 && echo passed || echo failed
}

actual=$({ run && run --filter '*/p?ss'; } | tr -d '\r' |
    sed -n -e 's/, with status.*//' -e 's/^\[----\].*: \(the number\)/\1/' -e '/^\[----\]/d' \
        -e '/^\[\|^[a-z 0-9]*$/p' | grep .)
expected='the number 7
fini
[FAIL] ends::assertion
[FAIL] ends::crash: it crashed
[FAIL] ends::exit: it crashed
went on
fini
[FAIL] ends::expectation
[FAIL] ends::hang: it timed out
fini
[PASS] ends::pass
[SKIP] ends::skip: for a reason
fini
[FAIL] ends::thread
[====] Synthesis: Tested: 7 | Passing: 1 | Failing: 6 | Crashing: 2
failed
fini
[PASS] ends::pass
[====] Synthesis: Tested: 1 | Passing: 1 | Failing: 0 | Crashing: 0
passed'
[ "$actual" = "$expected" ] || { echo "$actual"; exit 1; }
