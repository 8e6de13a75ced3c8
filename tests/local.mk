# Processes, for the long runs.
JOBS = 2
# For the benchmarks.
ROUNDS = 15
FILTER =

check_SCRIPTS =

include %D%/runner/local.mk
include %D%/ir/local.mk
include %D%/front/local.mk
include %D%/prelude/local.mk
include %D%/passes/local.mk
include %D%/core/local.mk
include %D%/reference/local.mk
include %D%/pipeline/local.mk
include %D%/library/local.mk
include %D%/tuning/local.mk
include %D%/cli/local.mk
include %D%/rest/local.mk
include %D%/conform/local.mk
include %D%/directcompute/local.mk
include %D%/ahead/local.mk
include %D%/piglit/local.mk
include %D%/kit/local.mk
include %D%/windows/local.mk
include %D%/fuzz/local.mk
include %D%/limits/local.mk
include %D%/bench/local.mk
include %D%/bench/library/local.mk
include %D%/tuning/bench/local.mk

# These need LLVM, or drivers and stand-ins that Wine does not have.
if !WINDOWS
include %D%/glsl/local.mk
include %D%/cpu/local.mk
include %D%/vectoriser/local.mk
include %D%/differential/local.mk
include %D%/emit/local.mk
include %D%/opencl/local.mk
include %D%/cuda/local.mk
include %D%/rocm/local.mk
include %D%/metal/local.mk
include %D%/features/local.mk
include %D%/optimisations/local.mk
include %D%/benchmark/local.mk
include %D%/sensors/local.mk
include %D%/web/local.mk
include %D%/vulkan/local.mk
include %D%/hlsl/local.mk
include %D%/release/local.mk
include %D%/manual/local.mk
include %D%/faults/local.mk
include %D%/threads/local.mk
include %D%/soak/local.mk
endif

EXTRA_DIST += %D%/system.h %D%/install.sh %D%/portable.sh
if HAVE_LLVM
TESTS += %D%/install.sh
if !SANITIZERS
TESTS += %D%/portable.sh
endif
endif
AM_TESTS_ENVIRONMENT += export MAKE='$(MAKE)' PKG_CONFIG='$(PKG_CONFIG)' \
	TEST_CC='$(CC) $(WEFT_CFLAGS)' TEST_SOURCE_DIR='$(abs_srcdir)' TEST_BINDIR='$(bindir)' \
	TEST_LIBDIR='$(libdir)' TEST_PKGCONFIGDIR='$(pkgconfigdir)';

EXTRA_DIST += %D%/leaks.supp
if SANITIZERS
# It is loaded into the shell and its tools too, so it is built without the sanitizers.
check_LTLIBRARIES += %D%/keep_loaded.la
%C%_keep_loaded_la_SOURCES = %D%/keep_loaded.c
%C%_keep_loaded_la_CFLAGS = -Wall -Wextra
%C%_keep_loaded_la_LDFLAGS = $(plugin_link_flags) -rpath $(abs_builddir)
AM_TESTS_ENVIRONMENT += export LD_PRELOAD='$(abs_builddir)/%D%/.libs/keep_loaded.so' \
	ASAN_OPTIONS="verify_asan_link_order=0:$$ASAN_OPTIONS" \
	LSAN_OPTIONS='suppressions=$(abs_srcdir)/%D%/leaks.supp:print_suppressions=0';

# Criterion passes a test that leaks, so a sanitizer's report is a failure by itself.
check-local: check-TESTS
	@! grep -a -A 20 -E 'ERROR: [A-Za-z]+Sanitizer|: runtime error: ' $(TEST_LOGS) /dev/null
endif
