#!/bin/sh
# Usage, in a build folder for Windows: tests/windows/launch wine.sh PROGRAM [ARG...]
# Runs a program of the build where Wine has a Direct3D 11 that can compile and run kernels. That
# takes a display, lavapipe, and a newer vkd3d than Debian 12 has. The first run fetches that from
# Debian testing, through the mirror that apt is set to use, and changes nothing outside the build
# folder. Exits with 77 if something is missing.
set -eu

folder=$PWD/tests/directcompute
program=$(dirname "$1")/.libs/$(basename "$1") # Behind libtool's wrapper.
shift

skip() {
    echo "skipped: $*"
    exit 77
}

own_apt_get() {
    apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::Status=$PWD/status" \
        -o "Dir::Cache=$PWD/cache" -o "APT::Sandbox::User=$(id -un)" \
        -o Acquire::Languages=none -o APT::Update::Error-Mode=any "$@"
}

fetch_vkd3d() (
    # shellcheck disable=SC2016 # It is apt's variable.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    [ -n "$mirror" ] || return
    rm -rf "$folder/fetching"
    mkdir -p "$folder/fetching/lists/partial" "$folder/fetching/cache"
    cd "$folder/fetching" || return
    : >status
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror testing main" \
        >sources.list
    own_apt_get update && own_apt_get download vkd3d-compiler libvkd3d-shader1 libc6 || return
    for package in *.deb; do
        dpkg -x "$package" root || return
    done
    mv root "$folder/vkd3d" && rm -rf "$folder/fetching"
)

set_up() {
    [ -d "$folder/vkd3d" ] || fetch_vkd3d ||
        skip "apt cannot fetch vkd3d-compiler from Debian testing"
    [ -f "$WINEPREFIX/system.reg" ] || { wineboot --init >/dev/null 2>&1 && wineserver --wait; }
    cp --remove-destination "$folder/.libs/d3dcompiler_47.dll" \
        "$WINEPREFIX/drive_c/windows/system32/"
}

for tool in wine xvfb-run flock; do
    command -v $tool >/dev/null || skip "there is no $tool"
done
for VK_ICD_FILENAMES in /usr/share/vulkan/icd.d/lvp_icd*.json; do
    [ -f "$VK_ICD_FILENAMES" ] || skip "there is no lavapipe (Debian: mesa-vulkan-drivers)"
done
WEFT_TEST_VKD3D=$(realpath "$(dirname "$0")/vkd3d.sh")
export VK_ICD_FILENAMES WEFT_TEST_VKD3D WEFT_TEST_VKD3D_ROOT="$folder/vkd3d"
export WINEPREFIX="$folder/wine" WINEDEBUG="${WINEDEBUG:--all}"
# Without csmt=0 a thread of each device spins, which starves a small machine.
export WINE_D3D_CONFIG=renderer=vulkan,csmt=0
export WINEDLLOVERRIDES='d3dcompiler_47=n;mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d'

# A prefix's processes share one display, so runs take turns, and each ends its own.
exec 9>"$folder/lock"
flock 9
set_up
# shellcheck disable=SC2016 # For the inner shell.
xvfb-run --auto-servernum sh -c 'trap "wineserver --kill" EXIT; wine "$@"' sh "$program" "$@" 9>&-
