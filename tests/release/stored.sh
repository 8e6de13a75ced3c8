#!/bin/sh
exec "$TEST_SOURCE_DIR/tests/rest/run.sh" ../release/stored.mjs
