#!/bin/sh
# Unpacks Debian's AArch64 builds of the libraries that Weft needs, and installs nothing.
# Usage: aarch64-libraries.sh FOLDER
#
# FOLDER becomes the root for the cross compiler and for QEMU, and gets an llvm-config for its LLVM.
set -eu

root=$(realpath -m "${1:?usage: aarch64-libraries.sh FOLDER}")
[ ! -x "$root/llvm-config" ] || exit 0
apt=$root/apt
mkdir -p "$apt/lists/partial" "$apt/archives/partial"
: >"$apt/status"

# The machine's own repositories, as a system with nothing installed would see them.
private_apt_get() {
    apt-get -qq -y --no-install-recommends -o APT::Architecture=arm64 -o APT::Architectures=arm64 \
        -o Dir::State="$apt" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt_get update
private_apt_get install --download-only libc6-dev libltdl7 libxxhash-dev libjansson-dev libpng-dev \
    libllvm19
(cd "$apt/archives" && private_apt_get download libltdl-dev llvm-19-dev)
for package in "$apt"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x -C "$root" --exclude 'libLLVM*.a'
done
rm -r "$apt"

# An absolute link would lead out of the root.
find "$root" -type l -lname '/*' -printf '%l %p\n' | while read -r target link; do
    ln -s -f -n -r "$root$target" "$link"
done

cat >"$root/llvm-config" <<END
#!/bin/sh
case \$1 in
--version) echo 19 ;;
--includedir) echo '$root/usr/lib/llvm-19/include' ;;
--libs) echo -lLLVM-19 ;;
esac
END
chmod +x "$root/llvm-config"
