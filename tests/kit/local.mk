installed_tests = %D%/builds.sh %D%/mpi.sh %D%/plugin.sh
EXTRA_DIST += $(installed_tests) %D%/installed.sh

if LINUX
check_PROGRAMS += %D%/fortified
TESTS += %D%/fortified
endif

if HAVE_CRITERION
check_PROGRAMS += %D%/trace
TESTS += %D%/trace
%C%_trace_SOURCES = %D%/trace.c tests/core/fixture.c tests/core/fixture.h
%C%_trace_CPPFLAGS = $(test_cpp_flags)
%C%_trace_LDFLAGS = $(test_link_flags)
%C%_trace_LDADD = libweft.la $(CRITERION_LIBS) -ldl

if HAVE_LLVM
TESTS += $(installed_tests)
endif
endif

AM_TESTS_ENVIRONMENT += export TEST_COMPILER='$(CC)' TEST_CFLAGS='$(WEFT_CFLAGS)' \
	TEST_DOCDIR='$(docdir)';

# One `make install` serves all the tests of the installed tree. The logs are named through a
# variable, or Automake would leave out its own rules for them.
installed_logs = tests/install.sh.log $(installed_tests:=.log)
$(installed_logs): %D%/installed.tar

.PHONY: %D%/installed.tar check-plugin
CLEANFILES += %D%/installed.tar
%D%/installed.tar:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && root=$$(mktemp -d) && trap 'rm -rf "$$root"' EXIT && \
	$(MAKE) -s install DESTDIR="$$root" LIBTOOLFLAGS=--quiet >/dev/null && tar -C "$$root" -cf $@ .

check-plugin: %D%/installed.tar
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) $(srcdir)/%D%/plugin.sh all
