#!/usr/bin/env bash
# Compiles and links the product for macOS, on Linux. Nothing is run.
# Usage: macos.sh ZIG-LIBRARY-FOLDER BUILD-FOLDER [CONFIGURE-OPTION...]
#
# Zig's lib/zig holds Apple's headers for the C library, and the list of what libSystem exports.
# The other libraries are this machine's headers, with lists of what their Linux builds export.
set -euo pipefail

usage='usage: macos.sh ZIG-LIBRARY-FOLDER BUILD-FOLDER [CONFIGURE-OPTION...]'
source_dir=$(realpath "$(dirname "$0")/../..")
apple=$(realpath "${1:?$usage}/libc")
mkdir -p "${2:?$usage}"
cd "$2"
root=$PWD/root

# Usage: declare_library FILE SYMBOL...
declare_library() {
    mkdir -p "$root/${1%/*}"
    printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [ arm64-macos ]' \
        "install-name: /$1" 'exports:' '  - targets: [ arm64-macos ]' \
        "    symbols: [ $(printf '_%s, ' "${@:2}")]" '...' >"$root/$1.tbd"
}

declare_framework() {
    declare_library "System/Library/Frameworks/$1.framework/$1" "${@:2}"
}

# Usage: borrow LIBRARY PKG-CONFIG-NAME HEADER...
borrow() {
    local symbols
    mapfile -t symbols < <(nm -D --defined-only --without-symbol-versions -j \
        "$(cc -print-file-name="lib$1.so")")
    declare_library "usr/lib/lib$1" "${symbols[@]}"
    printf '%s\n' "Name: $2" "Description: $2" 'Version: 0' "Libs: -l$1" >"$root/$2.pc"
    (cd /usr/include && cp -RL "${@:3}" "$root/usr/include")
}

make_root() {
    mkdir -p "$root"/usr/{include,lib}
    cp -R "$apple"/include/any-macos-any/* "$root/usr/include"
    for name in System m pthread; do
        cp "$apple/darwin/libSystem.tbd" "$root/usr/lib/lib$name.tbd"
    done
    # Zig leaves this header out.
    cat >"$root/usr/include/os/os_sync_wait_on_address.h" <<'END'
#include <os/clock.h>
#include <stddef.h>
enum { OS_SYNC_WAIT_ON_ADDRESS_NONE = 0, OS_SYNC_WAKE_BY_ADDRESS_NONE = 0 };
int os_sync_wait_on_address(void *, uint64_t, size_t, uint32_t);
int os_sync_wait_on_address_with_timeout(void *, uint64_t, size_t, uint32_t, os_clockid_t, uint64_t);
int os_sync_wake_by_address_any(void *, size_t, uint32_t);
int os_sync_wake_by_address_all(void *, size_t, uint32_t);
END
    declare_library usr/lib/libobjc objc_getClass object_getClass sel_registerName \
        class_getMethodImplementation objc_autoreleasePoolPush objc_autoreleasePoolPop
    declare_framework Metal MTLCopyAllDevices
    declare_framework Foundation NSTemporaryDirectory
    declare_framework CoreGraphics CGMainDisplayID
    borrow ltdl ltdl ltdl.h libltdl
    borrow xxhash libxxhash xxhash.h
    borrow jansson jansson jansson.h jansson_config.h
    borrow png libpng png.h pngconf.h pnglibconf.h
    borrow microhttpd libmicrohttpd microhttpd.h
    borrow sqlite3 sqlite3 sqlite3.h
    borrow OpenCL OpenCL CL
    borrow shaderc shaderc shaderc spirv vulkan vk_video
    borrow LLVM-19 LLVM llvm-c-19/llvm-c llvm-19/llvm
    # shellcheck disable=SC2016 # For the script that this writes.
    printf '%s\n' '#!/bin/sh' \
        'case $1 in --version) echo 19 ;; --includedir) echo /nowhere ;; --libs) echo -lLLVM-19 ;; esac' \
        >"$root/llvm-config"
    chmod +x "$root/llvm-config"
}

make_root
tools=$(llvm-config-19 --bindir)
[[ -f Makefile ]] || "$source_dir/configure" --host=aarch64-apple-darwin24 --enable-werror \
    CC="clang-14 -target arm64-apple-macos15 -isysroot $root" CFLAGS=-O0 \
    LDFLAGS='-fuse-ld=lld -Wc,-fuse-ld=lld' LD=ld64.lld-14 AR="$tools/llvm-ar" NM="$tools/llvm-nm" \
    RANLIB="$tools/llvm-ranlib" PKG_CONFIG_LIBDIR="$root" LLVM_CONFIG="$root/llvm-config" "${@:3}"
make
