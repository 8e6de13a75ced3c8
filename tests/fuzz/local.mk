# Two programs hold the targets. Here they replay inputs; `make fuzz` builds them again in fuzz/,
# with libFuzzer for their driver.
fuzz_driver = %D%/replay.$(OBJEXT)
fuzz_programs = %D%/runtime$(EXEEXT) %D%/api$(EXEEXT)

if LINUX
if HAVE_DAEMON
check_PROGRAMS += %D%/runtime %D%/api
TESTS += %D%/replay.sh
endif
endif

%C%_runtime_SOURCES = \
	%D%/bundle.c %D%/objects.c %D%/runtime.c %D%/runtime.h %D%/source.c %D%/target.c %D%/target.h
EXTRA_%C%_runtime_SOURCES = %D%/libfuzzer.c %D%/replay.c
%C%_runtime_CPPFLAGS = $(test_cpp_flags)
%C%_runtime_LDFLAGS = $(test_link_flags) $(fuzz_link_flags)
fuzz_runtime_parts = $(libweft_la_OBJECTS) plugins/cpu/libparts.la
%C%_runtime_LDADD = $(fuzz_driver) $(fuzz_runtime_parts) $(libweft_la_LIBADD)
%C%_runtime_DEPENDENCIES = $(fuzz_driver) $(fuzz_runtime_parts) libweft.la

%C%_api_SOURCES = %D%/api.c %D%/api.h %D%/formats.c %D%/pipeline.c %D%/rest.c %D%/target.c
%C%_api_CPPFLAGS = $(test_cpp_flags) $(JANSSON_CFLAGS)
%C%_api_LDFLAGS = $(test_link_flags) $(fuzz_link_flags) -Wl,--wrap=block_create
fuzz_api_parts = $(filter-out %main.$(OBJEXT),$(api_weftd_OBJECTS))
%C%_api_LDADD = $(fuzz_driver) $(fuzz_api_parts) $(api_weftd_LDADD)
%C%_api_DEPENDENCIES = $(fuzz_driver) $(fuzz_api_parts) $(api_weftd_DEPENDENCIES)

CLEANFILES += %D%/$(DEPDIR)/replay.Po
EXTRA_DIST += %D%/fuzz.sh %D%/inputs %D%/replay.sh %D%/seeds.sh %D%/split.awk

# For example: make fuzz TARGET=csv FUZZ_SECONDS=60
TARGET =
FUZZ_SECONDS = 900
FUZZ_CC = clang-19
FUZZ_CORPUS = $(abs_builddir)/corpus
fuzz_flags = -O1 -gline-tables-only -fsanitize=address,undefined,fuzzer-no-link \
	-fno-sanitize-recover=all
.PHONY: fuzz fuzzers
fuzzers:
	test -f fuzz/Makefile || { $(MKDIR_P) fuzz && cd fuzz && $(abs_srcdir)/configure -q \
		CC='$(FUZZ_CC)' CPPFLAGS=-DWEFT_FUZZING CFLAGS='$(fuzz_flags)' >/dev/null; }
	$(MAKE) $(AM_MAKEFLAGS) -C fuzz $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) -C fuzz fuzz_driver=%D%/libfuzzer.$(OBJEXT) \
		fuzz_link_flags=-XCClinker\ -fsanitize=fuzzer plugins/reference/reference.la $(fuzz_programs)
fuzz: all fuzzers
	$(srcdir)/%D%/fuzz.sh '$(FUZZ_CORPUS)' $(FUZZ_SECONDS) $(TARGET)
