# The rocm plugin's tests are built from these three lists too.
stand_in_driver_sources = \
	%D%/driver.c %D%/driver.h \
	%D%/driver_grid.c \
	%D%/driver_memory.c \
	%D%/driver_modules.c \
	%D%/driver_streams.c \
	%D%/host_kernel.h \
	%D%/stand_in.h
stand_in_compiler_sources = %D%/compiler.c %D%/compiler.h
stand_in_test_sources = \
	%D%/declarations.h \
	%D%/errors.c \
	%D%/fixture.c %D%/fixture.h \
	%D%/work.c

check_LTLIBRARIES += %D%/driver.la %D%/nvrtc.la
%C%_driver_la_SOURCES = $(stand_in_driver_sources) \
	%D%/driver_blas.c \
	%D%/driver_cuda.c %D%/driver_cuda.h \
	%D%/numbers.h
%C%_driver_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_driver_la_LIBADD = -ldl -lm
%C%_nvrtc_la_SOURCES = $(stand_in_compiler_sources) %D%/nvrtc.c
%C%_nvrtc_la_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_nvrtc_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_nvrtc_la_LIBADD = $(XXHASH_LIBS)

check_PROGRAMS += %D%/cuda %D%/translate
%C%_cuda_SOURCES = $(stand_in_test_sources) %D%/blas.c %D%/discovery.c %D%/rules.c %D%/toolkit.c
%C%_cuda_CPPFLAGS = $(test_cpp_flags) $(cuda_test_flags)
%C%_cuda_LDFLAGS = $(test_link_flags)
%C%_cuda_LDADD = libweft.la $(CRITERION_LIBS) -ldl -lm
%C%_translate_LDADD = -ldl
cuda_test_flags = -idirafter $(CUDA_HOME)/include -DTEST_CUDA_HOME='"$(CUDA_HOME)"'

TESTS += %D%/cuda
if !SANITIZERS
TESTS += %D%/conform.sh %D%/toolkit.sh
endif
EXTRA_DIST += %D%/conform.sh %D%/host-compile.sh %D%/host_cuda.hpp %D%/toolkit.sh
# Through a variable, so that Automake still writes its own rule for this log.
cuda_toolkit_log = %D%/toolkit.sh.log
$(cuda_toolkit_log): %D%/conform.sh.log

# The long run, which needs the toolkit. For example: make cuda-check CUDA_SEEDS=500
CUDA_SEEDS = 100
cuda-check: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/driver.la %D%/nvrtc.la tests/sensors/nvml.la %D%/translate$(EXEEXT) \
		tests/differential/compare$(EXEEXT)
	CUDA_SEEDS=$(CUDA_SEEDS) $(srcdir)/%D%/conform.sh
	PTXAS='$(CUDA_HOME)/bin/ptxas' $(srcdir)/%D%/toolkit.sh
