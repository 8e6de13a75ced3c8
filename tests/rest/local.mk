EXTRA_DIST += %D%/run.sh %D%/access.mjs %D%/all.mjs %D%/bench.lua %D%/bench.mjs \
	%D%/contract.mjs %D%/daemon.mjs %D%/hardware.mjs %D%/jobs.mjs %D%/kernels.mjs \
	%D%/lifecycle.mjs %D%/limits.mjs %D%/windows.mjs

if HAVE_DAEMON
TESTS += %D%/run.sh
AM_TESTS_ENVIRONMENT += export TEST_BUILD_DIR='$(abs_builddir)' TEST_DEVICE='$(cli_test_device)';

check_LTLIBRARIES += %D%/trouble.la
%C%_trouble_la_SOURCES = %D%/trouble.c
%C%_trouble_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_trouble_la_CPPFLAGS = $(test_cpp_flags)
%C%_trouble_la_LIBADD = $(test_posix_libs)

bench-daemon: all
	TEST_BUILD_DIR='$(abs_builddir)' $(srcdir)/%D%/run.sh bench.mjs
endif
