# What each release promised (docs/compatibility.md), and the shape of the tree.
TESTS += %D%/layers.sh
if LINUX
TESTS += %D%/abi.sh
endif
if HAVE_DAEMON
TESTS += %D%/stored.sh
endif
TESTS += %D%/plugins.sh

EXTRA_DIST += %D%/abi.sh %D%/layers.sh %D%/plugins.sh %D%/record.mjs %D%/stored.mjs \
	%D%/stored.sh %D%/pipeline1 %D%/versions

record-release: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/rest/trouble.la
	$(AM_V_GEN)$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/rest/run.sh ../release/record.mjs
