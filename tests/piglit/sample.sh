#!/bin/sh
# Runs the fixed sample of piglit's cases for the device that $1 names: tests/piglit/DEVICE.piglit.
set -eu

device=$(basename "$1" .piglit)
case $device in
reference) cases=400 ;;
cpu) cases=80 ;;
opencl) cases=12 ;;
*) cases=25 ;;
esac
# shellcheck disable=SC2086 # A list of folders.
exec tests/piglit/run --device "$device" --known "$1" --sample $cases $PIGLIT_FOLDERS
