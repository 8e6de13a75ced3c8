#!/bin/bash
# Usage: build-debian.sh weft-VERSION.tar.gz FOLDER
# Builds Debian's source and binary packages from a release archive, in FOLDER, which must be new.
set -euo pipefail
unset MAKEFLAGS MAKELEVEL MFLAGS

archive=$1
folder=$2
name=$(basename "$archive" .tar.gz)

mkdir "$folder"
cp "$archive" "$folder/${name/-/_}.orig.tar.gz"
tar -C "$folder" -xf "$archive"
cd "$folder/$name"
cp -R packaging/debian .
dpkg-buildpackage --no-sign
