# It takes only the headers from the loader's package, and opens the library at run time.
if HAVE_OPENCL
plugin_LTLIBRARIES += %D%/opencl.la
%C%_opencl_la_SOURCES = \
	%D%/device.c \
	%D%/kernel.c \
	%D%/loader.c \
	%D%/memory.c \
	%D%/opencl.h \
	%D%/plugin.c \
	%D%/queue.c
%C%_opencl_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENCL_CFLAGS)
%C%_opencl_la_LDFLAGS = $(plugin_link_flags)
%C%_opencl_la_LIBADD = plugins/common/libgpu.la
endif
