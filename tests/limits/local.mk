EXTRA_PROGRAMS += %D%/bench
CLEANFILES += %D%/bench
%C%_bench_SOURCES = %D%/bench.c %D%/shapes.c %D%/shapes.h
%C%_bench_LDFLAGS = $(test_link_flags)
%C%_bench_LDADD = libweft.la

.PHONY: bench-limits
bench-limits: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/bench
	@%D%/bench '$(FILTER)'
