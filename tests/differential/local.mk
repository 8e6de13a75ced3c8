check_LTLIBRARIES += %D%/libdifferential.la
%C%_libdifferential_la_SOURCES = \
	%D%/expand.c \
	%D%/generator.c %D%/generator.h \
	%D%/grammar.c %D%/grammar.h \
	%D%/runner.c %D%/runner.h \
	%D%/shrink.c
%C%_libdifferential_la_LIBADD = libweft.la libweft-ir.la -lm

check_PROGRAMS += %D%/compare %D%/harness
%C%_compare_SOURCES = %D%/main.c
%C%_compare_LDFLAGS = $(test_link_flags)
%C%_compare_LDADD = %D%/libdifferential.la
%C%_harness_SOURCES = %D%/harness.c
%C%_harness_CPPFLAGS = $(test_cpp_flags)
%C%_harness_LDFLAGS = $(test_link_flags)
%C%_harness_LDADD = %D%/libdifferential.la $(CRITERION_LIBS)

TESTS += %D%/harness
if HAVE_LLVM
TESTS += %D%/compare
endif
CLEANFILES += seed-*.cl

# The long run. For example: make differential FIRST_SEED=20000 SEEDS=5000 JOBS=8
FIRST_SEED = 0
SEEDS = 20000
differential: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/compare$(EXEEXT)
	%D%/compare --first $(FIRST_SEED) --count $(SEEDS) --jobs $(JOBS)

# For a cross build: the conformance suite and some generated kernels, under $(EMULATOR).
EMULATED_SEEDS = 200
emulate = $(AM_TESTS_ENVIRONMENT) LD_LIBRARY_PATH='$(abs_builddir)/.libs' $(EMULATOR)
check-emulated: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/compare
	$(AM_V_at)$(emulate) api/.libs/weft conform --device cpu
	$(AM_V_at)$(emulate) %D%/compare --count $(EMULATED_SEEDS) --jobs $(JOBS)
