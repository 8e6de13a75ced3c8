#!/bin/sh
# Runs the fixed sample of piglit's cases for the device that $1 names: tests/piglit/DEVICE.piglit.
set -eu

device=$(basename "$1" .piglit)
launcher=${TEST_LAUNCHER-}
case $device in
reference) cases=400 ;;
cpu) cases=80 ;;
opencl) cases=12 ;;
directcompute) cases=25 launcher=$(dirname "$0")/../directcompute/wine.sh ;;
*) cases=25 ;;
esac
# shellcheck disable=SC2086 # A list of folders.
exec ${launcher:+"$launcher"} "$PIGLIT_RUN" --device "$device" --known "$1" --sample $cases $PIGLIT_FOLDERS
