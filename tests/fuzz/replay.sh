#!/bin/sh
# Gives each target the inputs that are kept for it, with no libFuzzer.
set -eu

FUZZ_SCRATCH=$(mktemp -d)
export FUZZ_SCRATCH
trap 'rm -rf "$FUZZ_SCRATCH"' EXIT
for folder in "$(dirname "$0")"/inputs/*; do
    case ${folder##*/} in
    preprocessor | kernel | cache | bundle) program=runtime ;;
    *) program=api ;;
    esac
    FUZZ_TARGET=${folder##*/} "tests/fuzz/$program" "$folder"/*
done
