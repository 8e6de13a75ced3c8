#!/bin/sh
# Runs the plugin's own tests on Wine's Direct3D.
exec "$(dirname "$0")/wine.sh" tests/directcompute/plugin.exe "$@"
