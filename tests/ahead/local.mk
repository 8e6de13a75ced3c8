EXTRA_DIST += %D%/awkward.cl %D%/kernels.cl %D%/parts/shared.h \
	%D%/command.sh %D%/common.sh %D%/gpus.sh %D%/shipping.sh %D%/windows.sh \
	%D%/application.c %D%/first_result.c \
	%D%/version1/header.inc %D%/version1/source.inc

if WINDOWS
# There is no LLVM for Windows here, so this runs a bundle that was made on Linux.
check_PROGRAMS += %D%/application
%C%_application_SOURCES = %D%/application.c %D%/version1.c
%C%_application_LDFLAGS = $(test_link_flags)
%C%_application_LDADD = libweft.la
TESTS += %D%/windows.sh
else
if HAVE_LLVM
check_PROGRAMS += %D%/bundles
%C%_bundles_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_bundles_LDFLAGS = $(test_link_flags)
%C%_bundles_LDADD = libweft.la $(CRITERION_LIBS) $(XXHASH_LIBS)
TESTS += %D%/bundles %D%/command.sh %D%/gpus.sh %D%/shipping.sh
endif

# From the start of a program to its exit, beside a program that does nothing.
EXTRA_PROGRAMS += %D%/time_starts
%C%_time_starts_LDFLAGS = $(test_link_flags)
%C%_time_starts_LDADD = platform/libplatform.la
ahead_bench = %D%/bench
CLEANFILES += %D%/time_starts $(ahead_bench)/*
bench-ahead: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/time_starts
	@$(MKDIR_P) $(ahead_bench)
	@./weft compile $(srcdir)/%D%/kernels.cl -o $(ahead_bench)/kernels --quiet
	@$(CC) $(CFLAGS) -DEMPTY $(srcdir)/%D%/first_result.c -o $(ahead_bench)/empty
	@$(CC) $(CFLAGS) $(AM_CPPFLAGS) -I$(ahead_bench) -DKERNELS_HEADER='"kernels.h"' \
		$(srcdir)/%D%/first_result.c $(ahead_bench)/kernels.c -o $(ahead_bench)/first_result \
		-L.libs -lweft -Wl,-rpath,$(abs_builddir)/.libs
	@%D%/time_starts 300 $(ahead_bench)/empty $(ahead_bench)/first_result
endif
