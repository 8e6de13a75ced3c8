#!/bin/sh
# Runs the dashboard's tests, or the one file that is named. They print TAP.
set -eu
here=$(dirname "$0")

skip() {
    echo "skipped: $1"
    exit 77
}

CHROMIUM=$(command -v "${CHROMIUM:-chromium}") || skip "there is no Chromium (Debian: chromium)"
export CHROMIUM
(cd "$here" && node -e 'require.resolve("playwright-core")' 2>/dev/null) ||
    skip "there is no Playwright (npm ci)"
[ -z "${TEST_CHART_JS-}" ] || [ -f "$TEST_CHART_JS" ] ||
    skip "there is no Chart.js (Debian: libjs-chart.js)"
# They start daemons as the daemon's own tests do, and so need all that those need.
exec "$here/../rest/run.sh" "../web/${1:-all.mjs}"
