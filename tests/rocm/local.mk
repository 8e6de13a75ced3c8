check_LTLIBRARIES += %D%/runtime.la %D%/hiprtc.la
%C%_runtime_la_SOURCES = $(stand_in_driver_sources) %D%/runtime.c
%C%_runtime_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_runtime_la_LIBADD = -ldl
%C%_hiprtc_la_SOURCES = $(stand_in_compiler_sources) %D%/hiprtc.c
%C%_hiprtc_la_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_hiprtc_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_hiprtc_la_LIBADD = $(XXHASH_LIBS)

check_PROGRAMS += %D%/rocm
%C%_rocm_SOURCES = $(stand_in_test_sources) %D%/devices.c %D%/toolkit.c
%C%_rocm_CPPFLAGS = $(test_cpp_flags) -DTEST_ROCM $(rocm_test_flags)
%C%_rocm_LDFLAGS = $(test_link_flags)
%C%_rocm_LDADD = libweft.la $(CRITERION_LIBS) -ldl
rocm_test_flags = -I$(ROCM_PATH)/include -D__HIP_PLATFORM_AMD__ \
	-DTEST_ROCM_PATH='"$(ROCM_PATH)"'

TESTS += %D%/rocm
if !SANITIZERS
TESTS += %D%/conform.sh %D%/toolkit.sh
endif
EXTRA_DIST += %D%/conform.sh %D%/host_hip.hpp %D%/toolkit.sh %D%/traps.cl
AM_TESTS_ENVIRONMENT += export TEST_ROCM_PATH='$(ROCM_PATH)';
# Through a variable, so that Automake still writes its own rule for this log.
rocm_toolkit_log = %D%/toolkit.sh.log
$(rocm_toolkit_log): %D%/conform.sh.log

# The long run, which needs hiprtc. For example: make rocm-check ROCM_PATH=/opt/rocm-6.3.3
ROCM_SEEDS = 20
rocm-check: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/runtime.la %D%/hiprtc.la tests/cuda/translate$(EXEEXT) \
		tests/differential/compare$(EXEEXT)
	ROCM_SEEDS=$(ROCM_SEEDS) $(srcdir)/%D%/conform.sh
	ROCM_STRIDE=1 TEST_ROCM_PATH='$(ROCM_PATH)' $(srcdir)/%D%/toolkit.sh
