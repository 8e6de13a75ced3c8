if HAVE_CRITERION
if !WINDOWS
check_PROGRAMS += %D%/refusals
TESTS += %D%/refusals
endif
endif
%C%_refusals_SOURCES = %D%/refusals.c %D%/shapes.c %D%/shapes.h
%C%_refusals_CPPFLAGS = $(test_cpp_flags)
if HAVE_LLVM
%C%_refusals_CPPFLAGS += -DHAVE_CODE_GENERATOR
endif
%C%_refusals_LDFLAGS = $(test_link_flags)
%C%_refusals_LDADD = libweft.la $(CRITERION_LIBS)

EXTRA_PROGRAMS += %D%/bench
CLEANFILES += %D%/bench
%C%_bench_SOURCES = %D%/bench.c %D%/shapes.c %D%/shapes.h
%C%_bench_LDFLAGS = $(test_link_flags)
%C%_bench_LDADD = libweft.la

.PHONY: bench-limits
bench-limits: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/bench
	@%D%/bench '$(FILTER)'
