EXTRA_DIST += %D%/generated.sh %D%/no_loader.sh

if HAVE_OPENCL
check_LTLIBRARIES += %D%/stand_in.la
%C%_stand_in_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
%C%_stand_in_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)

check_PROGRAMS += %D%/opencl
%C%_opencl_SOURCES = %D%/device.c %D%/drivers.c
%C%_opencl_CPPFLAGS = $(test_cpp_flags)
%C%_opencl_LDFLAGS = $(test_link_flags)
%C%_opencl_LDADD = libweft.la $(CRITERION_LIBS) -ldl

TESTS += %D%/opencl %D%/generated.sh %D%/no_loader.sh
endif
