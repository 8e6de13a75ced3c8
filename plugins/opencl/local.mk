# It takes only the headers from the loader's package, and opens the library at run time.
if HAVE_OPENCL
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

# Windows would hand a module named opencl.dll to all who ask for the loader, OpenCL.dll.
if WINDOWS
plugin_LTLIBRARIES += %D%/opencl-plugin.la
%C%_opencl_plugin_la_SOURCES = $(%C%_opencl_la_SOURCES)
%C%_opencl_plugin_la_CPPFLAGS = $(%C%_opencl_la_CPPFLAGS)
%C%_opencl_plugin_la_LDFLAGS = $(%C%_opencl_la_LDFLAGS)
%C%_opencl_plugin_la_LIBADD = $(%C%_opencl_la_LIBADD)
else
plugin_LTLIBRARIES += %D%/opencl.la
endif
endif
