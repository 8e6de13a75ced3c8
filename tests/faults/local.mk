# These programs take the runner in place of Criterion, whose own threads and allocations would be
# in their way, and which does not start under ThreadSanitizer.
scene_cpp_flags = -I$(srcdir)/tests/runner $(test_cpp_flags) -DTEST_DEVICE='"$(cli_test_device)"'
scene_libs = %D%/libscenes.la libweft.la tests/runner/librunner.la

if LINUX
check_LTLIBRARIES += %D%/libscenes.la
%C%_libscenes_la_SOURCES = %D%/scenes.c %D%/scenes.h tests/core/fixture.c tests/core/fixture.h
%C%_libscenes_la_CPPFLAGS = $(scene_cpp_flags)

check_PROGRAMS += %D%/sweeps
TESTS += %D%/sweeps
%C%_sweeps_SOURCES = \
	%D%/resources.c %D%/resources.h %D%/sweeps.c %D%/unreliable.c %D%/unreliable.h
%C%_sweeps_CPPFLAGS = $(scene_cpp_flags)
%C%_sweeps_LDFLAGS = $(test_link_flags)
%C%_sweeps_LDADD = $(scene_libs)

check_PROGRAMS += %D%/extremes
TESTS += %D%/extremes
%C%_extremes_SOURCES = %D%/processes.c %D%/sizes.c
%C%_extremes_CPPFLAGS = $(scene_cpp_flags)
%C%_extremes_LDFLAGS = $(test_link_flags)
%C%_extremes_LDADD = $(scene_libs)

if HAVE_DAEMON
if HAVE_LLVM
TESTS += %D%/full_disk.sh
endif
endif

check-faults: all
	$(MAKE) $(AM_MAKEFLAGS) tests/core/mock.la %D%/sweeps %D%/extremes
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) export ALL_FAULTS=1; %D%/sweeps && %D%/extremes
endif

TESTS += %D%/named_tests.sh
EXTRA_DIST += %D%/full_disk.mjs %D%/full_disk.sh %D%/named_tests.sh
