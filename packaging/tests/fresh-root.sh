#!/bin/bash
# Usage, as root: fresh-root.sh SOURCE
# SOURCE is the folder that build-debian.sh unpacked and built. This checks the packages beside it
# with lintian, boots a new Debian system with no network, and runs life-cycle.sh there.
set -euo pipefail
unset MAKEFLAGS MAKELEVEL MFLAGS

fail() {
    echo "fresh-root.sh: $*" >&2
    exit 1
}

((EUID == 0)) || fail "debootstrap and systemd-nspawn need root"
for tool in lintian debootstrap systemd-nspawn; do
    command -v $tool >/dev/null ||
        fail "$tool is missing: install lintian, debootstrap and systemd-container"
done

here=$(cd "$(dirname "$0")" && pwd)
source=$(cd "$1" && pwd)
built=${source%/*}
version=$(dpkg-parsechangelog -l "$source/debian/changelog" -S Version)

lintian --allow-root --fail-on error "$built/weft_${version}_$(dpkg --print-architecture).changes"

# Everything is mounted in a namespace that ends with its command, so a failure leaves no mount.
work=$(mktemp -d -p /var/tmp weft-root.XXXXXX)
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root

make_root() {
    local suite mirror proxy=''
    # shellcheck source=/dev/null
    suite=$(. /etc/os-release && echo "$VERSION_CODENAME")
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Codename: $suite" 'Component: main' |
        sed -n 1p)
    [[ $mirror ]] || fail "apt knows no mirror for $suite; try apt-get update"
    eval "$(apt-config shell proxy Acquire::http::Proxy)"
    [[ ! $proxy ]] || local -x http_proxy=$proxy
    echo "Making a $suite system"
    unshare --mount debootstrap --variant=minbase --include=systemd "$suite" "$root" "$mirror" \
        >"$work/log" 2>&1 || fail "debootstrap failed: $(tail "$work/log")"
}

# The same programs under a later version, whose maintainer scripts then see a real upgrade.
make_upgrade() {
    echo "Making the packages to upgrade to"
    mkdir -p "$work/upgrade" "$root/check/second"
    cp -a "$source" "$work/upgrade/source"
    (
        cd "$work/upgrade/source"
        sed -i "1s/)/+upgrade)/" debian/changelog
        rm debian/files
        DEB_BUILD_OPTIONS='nocheck noautodbgsym' DPKG_DEB_COMPRESSOR_TYPE=none \
            dpkg-buildpackage --no-sign -b -nc
    ) >"$work/log" 2>&1 || fail "the second build failed: $(tail "$work/log")"
    mv "$work"/upgrade/*.deb "$root/check/second"
}

# This machine's apt fetches all that the new system could want, into a repository there.
make_repositories() {
    local packages folder
    echo "Fetching the dependencies"
    mapfile -t packages < <(find "$built" -maxdepth 1 -name '*.deb' ! -name '*-dbgsym_*')
    mkdir -p "$root/check/first/partial"
    cp "${packages[@]}" "$root/check/first"
    apt-get install -qq -y --download-only --no-install-recommends -o APT::Sandbox::User=root \
        -o Dir::State::status="$root/var/lib/dpkg/status" -o Debug::NoLocking=true \
        -o Dir::Cache="$work" -o Dir::Cache::archives="$root/check/first" "${packages[@]}" \
        curl jq openssl sqlite3 gcc libc6-dev make pkgconf mesa-vulkan-drivers pocl-opencl-icd
    for folder in first second; do
        (cd "$root/check/$folder" && dpkg-scanpackages . >Packages 2>/dev/null)
    done
}

boot() {
    local options=(--quiet --boot --private-network --register=no --console=read-only)
    [[ -d /run/systemd/system ]] || options+=(--keep-unit)
    cp "$here/life-cycle.sh" "$here/explain.c" "$root/check"
    unshare --mount systemd-nspawn "${options[@]}" --directory "$root" -- \
        systemd.run=/check/life-cycle.sh systemd.show_status=false systemd.log_level=crit \
        </dev/null || true
    [[ -e $root/check/passed ]] || fail "the packages failed"
}

make_root
make_upgrade
make_repositories
boot
echo "The packages in $built passed"
