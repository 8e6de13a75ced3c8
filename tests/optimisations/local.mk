check_PROGRAMS += %D%/optimisations
TESTS += %D%/optimisations
EXTRA_DIST += %D%/examples.cl
%C%_optimisations_SOURCES = %D%/code.c %D%/examples.c %D%/examples.h %D%/flags.c %D%/quick.c
%C%_optimisations_CPPFLAGS = $(test_cpp_flags) -DTEST_DEVICE='"$(cli_test_device)"'
%C%_optimisations_LDFLAGS = $(test_link_flags)
%C%_optimisations_LDADD = libweft.la $(CRITERION_LIBS) -lm

EXTRA_PROGRAMS += %D%/bench
CLEANFILES += %D%/bench
%C%_bench_SOURCES = %D%/bench.c %D%/examples.c %D%/examples.h tests/bench/support.c
%C%_bench_CPPFLAGS = $(test_cpp_flags)
%C%_bench_LDFLAGS = $(test_link_flags)
%C%_bench_LDADD = libweft.la -lm

# Each flag's example, with the flag off and on. For example: make bench-flags DEVICE=vulkan
bench-flags: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/bench$(EXEEXT)
	@%D%/bench '$(DEVICE)' '$(FILTER)'
