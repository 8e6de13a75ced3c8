EXTRA_DIST += %D%/run.sh %D%/access.mjs %D%/all.mjs %D%/benchmarks.mjs %D%/browser.mjs \
	%D%/devices.mjs %D%/kernels.mjs %D%/pipelines.mjs %D%/text.mjs \
	.npmrc eslint.config.js package-lock.json package.json tsconfig.json

if HAVE_DAEMON
if !SANITIZERS
TESTS += %D%/run.sh
endif
AM_TESTS_ENVIRONMENT += export TEST_CHART_JS='$(CHART_JS)';
endif
