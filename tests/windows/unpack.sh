#!/bin/sh
# unpack.sh FOLDER: makes a copy of what `make install` gave, with the DLLs that it needs.
set -eu

mkdir "$1.root"
tar -C "$1.root" -xf "$TEST_BUILD_DIR/tests/kit/installed.tar"
mv "$1.root$(dirname "$TEST_BINDIR")" "$1"
rm -r "$1.root"
cp "$TEST_LIBRARIES"/*.dll "$1/bin"
