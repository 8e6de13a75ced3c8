check_LTLIBRARIES += %D%/driver.la %D%/nvrtc.la
%C%_driver_la_SOURCES = \
	%D%/driver.c %D%/driver.h \
	%D%/driver_grid.c \
	%D%/driver_memory.c \
	%D%/driver_modules.c \
	%D%/driver_streams.c \
	%D%/host_kernel.h \
	%D%/stand_in.h
%C%_driver_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_driver_la_LIBADD = -ldl
%C%_nvrtc_la_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_nvrtc_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_nvrtc_la_LIBADD = $(XXHASH_LIBS)

check_PROGRAMS += %D%/cuda %D%/translate
%C%_cuda_SOURCES = \
	%D%/discovery.c \
	%D%/errors.c \
	%D%/fixture.c %D%/fixture.h \
	%D%/rules.c \
	%D%/toolkit.c \
	%D%/work.c
%C%_cuda_CPPFLAGS = $(test_cpp_flags) $(cuda_test_flags)
%C%_cuda_LDFLAGS = $(test_link_flags)
%C%_cuda_LDADD = libweft.la $(CRITERION_LIBS) -ldl
%C%_translate_SOURCES = %D%/translate.c plugins/cuda/compiler.c plugins/cuda/os.c
%C%_translate_CPPFLAGS = $(AM_CPPFLAGS)
%C%_translate_LDADD = -ldl
cuda_test_flags = -idirafter $(CUDA_HOME)/include -DTEST_CUDA_HOME='"$(CUDA_HOME)"'

TESTS += %D%/cuda
EXTRA_DIST += %D%/host-compile.sh %D%/host_cuda.hpp
