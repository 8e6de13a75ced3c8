check_PROGRAMS += %D%/run
%C%_run_SOURCES = \
	%D%/batch.h \
	%D%/execute.c %D%/execute.h \
	%D%/main.c \
	%D%/suite.c %D%/suite.h \
	%D%/values.c %D%/values.h \
	%D%/worker.c
if WINDOWS
%C%_run_SOURCES += %D%/child_windows.c
else
%C%_run_SOURCES += %D%/child_posix.c
endif
%C%_run_LDFLAGS = $(test_link_flags)
%C%_run_LDADD = libweft.la libweft-api.la libweft-ir.la -lm

PIGLIT_DIR = $(firstword $(wildcard /usr/lib/*-linux-gnu/piglit) /usr/lib/piglit)
piglit_folders = $(PIGLIT_DIR)/tests/cl/program/execute $(PIGLIT_DIR)/generated_tests/cl

# Each device's list of known failures stands for the test of its sample.
TEST_EXTENSIONS = .piglit
PIGLIT_LOG_COMPILER = $(LOG_COMPILER) $(srcdir)/%D%/sample.sh
AM_TESTS_ENVIRONMENT += export PIGLIT_DIR='$(PIGLIT_DIR)' PIGLIT_FOLDERS='$(piglit_folders)' \
	PIGLIT_RUN='%D%/run$(EXEEXT)';
TESTS += %D%/runner.sh %D%/build.sh %D%/reference.piglit
if WINDOWS
TESTS += %D%/directcompute.piglit
else
TESTS += %D%/opencl.piglit %D%/vulkan.piglit
endif
if HAVE_LLVM
TESTS += %D%/cpu.piglit
endif
EXTRA_DIST += %D%/build.known %D%/build.sh %D%/runner.sh %D%/sample.sh \
	%D%/cpu.piglit %D%/directcompute.piglit %D%/opencl.piglit %D%/reference.piglit \
	%D%/vulkan.piglit
CLEANFILES += piglit-*.failures

# Every case. For example: make piglit DEVICE=vulkan:1 JOBS=8 PIGLIT_FLAGS=--rerun
DEVICE ?= cpu
piglit_plugin = $(firstword $(subst :, ,$(DEVICE)))
.PHONY: piglit
piglit: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/run$(EXEEXT) $(LOG_COMPILER) $(directcompute_test_compiler)
	$(LOG_COMPILER) $(if $(filter directcompute,$(piglit_plugin)),$(directcompute_launcher)) \
		%D%/run$(EXEEXT) --device $(DEVICE) --jobs $(JOBS) --failures piglit-$(DEVICE).failures \
		$(addprefix --known ,$(wildcard $(srcdir)/%D%/$(piglit_plugin).piglit)) \
		$(PIGLIT_FLAGS) $(piglit_folders)
