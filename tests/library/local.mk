check_LTLIBRARIES += %D%/libsupport.la
%C%_libsupport_la_SOURCES = %D%/support.c %D%/support.h
%C%_libsupport_la_CPPFLAGS = $(library_test_cpp_flags)

library_test_cpp_flags = $(test_cpp_flags) -DTEST_DEVICE='"$(cli_test_device)"'
library_test_libs = %D%/libsupport.la libweft-api.la libweft.la $(CRITERION_LIBS) -lm
library_tests = %D%/library
if !WINDOWS
library_tests += %D%/vendor
endif
EXTRA_DIST += %D%/stages.cl

%C%_library_SOURCES = \
	%D%/frame.c \
	%D%/histogram.c \
	%D%/reductions.c \
	%D%/scan.c \
	%D%/stages.c \
	%D%/transpose.c \
	%D%/typings.h \
	%D%/vectors.c
%C%_library_CPPFLAGS = $(library_test_cpp_flags)
%C%_library_LDFLAGS = $(test_link_flags)
%C%_library_LDADD = $(library_test_libs)

%C%_vendor_SOURCES = %D%/vendor.c tests/cuda/fixture.c tests/cuda/fixture.h
%C%_vendor_CPPFLAGS = $(test_cpp_flags)
%C%_vendor_LDFLAGS = $(test_link_flags)
%C%_vendor_LDADD = libweft.la $(CRITERION_LIBS) -ldl

include %D%/matrices/local.mk
include %D%/pictures/local.mk
include %D%/fft/local.mk

check_PROGRAMS += $(library_tests)
TESTS += $(library_tests)
