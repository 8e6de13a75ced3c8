#!/bin/sh
# A bundle that was made on Linux runs vectorised on Windows, which has no code generator.
set -eu
output=$($TEST_LAUNCHER tests/ahead/application.exe auto | tr -d '\r')
echo "$output"
bundled="Device: cpu:0 .*the bundle's code for cpu:.*work-items in each vector"
[ "$(echo "$output" | grep -c "$bundled")" = 5 ]
[ "$(echo "$output" | grep -c '^warning')" = 0 ]
echo "$output" | grep -q 'all results are right'
