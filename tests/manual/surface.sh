#!/bin/sh
# It uses the daemon's tests' view of the OpenAPI document, and so needs all that those need.
exec "$(dirname "$0")/../rest/run.sh" ../manual/surface.mjs
