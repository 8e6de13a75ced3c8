#!/bin/sh
# Runs full_disk.mjs with a small disk of its own, which needs no privileges and ends with it.
set -eu

if [ -z "${TEST_DISK:-}" ]; then
    TEST_DISK=$(mktemp -d)
    export TEST_DISK
    trap 'rmdir "$TEST_DISK"' EXIT
    unshare -Urm mount -t tmpfs disk "$TEST_DISK" ||
        { echo "skipped: this user may not mount a disk in a namespace"; exit 77; }
    unshare -Urm "$0"
else
    mount -t tmpfs -o size=4m disk "$TEST_DISK"
    exec "$(dirname "$0")/../rest/run.sh" ../faults/full_disk.mjs
fi
