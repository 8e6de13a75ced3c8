#!/bin/sh
# Runs the conformance suite on Wine's Direct3D. Any arguments are for `weft conform`.
exec "$(dirname "$0")/wine.sh" api/weft.exe conform --device directcompute "$@"
