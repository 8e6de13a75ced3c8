#!/usr/bin/env bash
# Cross-builds the libraries that Weft needs on Windows, from Debian's source packages.
# Usage: windows-libraries.sh FOLDER
#
# FOLDER gets bin/, include/, lib/, and share/licenses/ with a file named after each DLL. A library
# that it already has is left alone.
set -euo pipefail

host=x86_64-w64-mingw32
compiler=$host-gcc-posix
prefix=$(realpath -m "${1:?usage: windows-libraries.sh FOLDER}")
work=$prefix/work
licences=$prefix/share/licenses
export MAKEFLAGS=${MAKEFLAGS--j$(nproc)}

# The machine's own repositories, with lists of their sources that only this script sees.
# Usage: private_apt apt-get|apt-cache ARGUMENT...
private_apt() {
    "$1" -qq -o Dir::Etc::sourcelist="$work/apt/sources.list" \
        -o Dir::Etc::sourceparts="$work/apt/sources.list.d" -o Dir::State::lists="$work/apt/lists" \
        -o Dir::Cache="$work/apt" -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

list_sources() {
    local list='' parts='' file
    eval "$(apt-config shell list Dir::Etc::sourcelist/f parts Dir::Etc::sourceparts/d)"
    mkdir -p "$work/apt/lists/partial" "$work/apt/sources.list.d"
    for file in "$list" "$parts"*.list "$parts"*.sources; do
        [[ ! -f $file ]] || sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' \
            "$file" >"$work/apt/sources.list.d/${file##*/}"
    done
    private_apt apt-get update
}

# Usage: configure_and_install FOLDER [OPTION...]
configure_and_install() {
    ./configure --host=$host --prefix="$prefix" --disable-static --disable-dependency-tracking \
        CC=$compiler CFLAGS=-O2 CPPFLAGS="-I$prefix/include" LDFLAGS="-L$prefix/lib" "${@:2}"
    make -C "$1" install
}

# Usage: describe PKG-CONFIG-NAME VERSION LINKER-FLAGS
describe() {
    printf '%s\n' "Name: $1" "Description: $1" "Version: $2" "Cflags: -I$prefix/include" \
        "Libs: $3" >"$prefix/lib/pkgconfig/$1.pc"
}

# For a library whose own build cannot make a DLL here.
# Usage: compile_and_install NAME PKG-CONFIG-NAME HEADERS COMPILER-ARGUMENT...
compile_and_install() {
    local headers
    read -r -a headers <<<"$3"
    $compiler -O2 -shared -o "$prefix/bin/lib$1.dll" -Wl,--out-implib,"$prefix/lib/lib$1.dll.a" \
        "${@:4}"
    cp "${headers[@]}" "$prefix/include"
    describe "$2" "$(dpkg-parsechangelog -S Version)" "-L$prefix/lib -l$1"
}

build_xxhash() {
    compile_and_install xxhash libxxhash xxhash.h xxhash.c
}

build_zlib() {
    compile_and_install z zlib 'zlib.h zconf.h' ./*.c
}

build_jansson() {
    [[ -x configure ]] || autoreconf -i
    configure_and_install .
}

build_libpng1.6() {
    [[ -x configure ]] || autoreconf -i
    configure_and_install .
}

build_libmicrohttpd() {
    configure_and_install . --disable-https --disable-doc --disable-examples --disable-curl \
        --with-threads=posix
}

# The single source file is made by programs that run on this machine.
build_sqlite3() {
    ./configure --disable-tcl
    make sqlite3.c
    compile_and_install sqlite3 sqlite3 sqlite3.h -O1 -DSQLITE_OMIT_LOAD_EXTENSION sqlite3.c
}

# A mirror may list an update whose source it lacks.
fetch() {
    local version
    for version in $(private_apt apt-cache showsrc --only-source "$1" | sed -n 's/^Version: //p' |
        sort -urV); do
        private_apt apt-get source "$1=$version" >&2 && echo "$version" && return
    done
    return 1
}

build() {
    local version dll
    touch started
    version=$(fetch "$1")
    cd ./*/
    "build_$1"
    for dll in "$prefix"/bin/*.dll; do
        [[ $dll -ot ../started ]] || cp debian/copyright "$licences/${dll##*/}.txt"
    done
    echo "$version" >"$prefix/built/$1"
}

# Usage: copy_runtime DLL DEBIAN-PACKAGE
copy_runtime() {
    cp "$($compiler -print-file-name="$1")" "$prefix/bin"
    cp "/usr/share/doc/$2/copyright" "$licences/$1.txt"
}

mkdir -p "$prefix"/{bin,built,include,lib/pkgconfig} "$licences"
copy_runtime libgcc_s_seh-1.dll gcc-mingw-w64-base
copy_runtime libwinpthread-1.dll mingw-w64-common
copy_runtime libquadmath-0.dll gcc-mingw-w64-base # For tests.
# The opencl plugin needs only headers, which are the same for every system.
[[ -d $prefix/include/CL ]] || cp -R /usr/include/CL "$prefix/include"
describe OpenCL-Headers 3.0 ''

rm -rf "$work"
for package in xxhash zlib jansson libpng1.6 libmicrohttpd sqlite3; do
    [[ ! -f $prefix/built/$package ]] || continue
    [[ -d $work/apt ]] || list_sources
    echo "Building $package for Windows"
    mkdir "$work/$package"
    # A subshell that is tested would not stop at its first failure, hence the background job.
    (cd "$work/$package" && build "$package") >"$work/$package.log" 2>&1 &
    wait $! || {
        tail -n 30 "$work/$package.log" >&2
        echo "$package was not built: see $work/$package.log" >&2
        exit 1
    }
done
rm -rf "$work"
