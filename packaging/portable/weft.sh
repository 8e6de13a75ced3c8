#!/bin/sh
# Runs weft from wherever the archive was unpacked. A spare library is used only if the machine
# lacks its own, because its GPU drivers may need a newer one than the archive's.
top=$(dirname "$(readlink -f "$0")")
present=$(PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep '(libc6,[^)]*64')
LD_LIBRARY_PATH=$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
for spare in "$top"/lib/spare/*; do
    case $present in
    *"${spare##*/} ("*) ;;
    *) LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$spare ;;
    esac
done
export LD_LIBRARY_PATH
exec "$top/libexec/weft" "$@"
