# The compiler has a folder of its own, where nothing looks for plugins.
vulkandir = $(plugindir)/vulkan
vulkan_LTLIBRARIES =

if HAVE_VULKAN
plugin_LTLIBRARIES += %D%/vulkan.la
%C%_vulkan_la_SOURCES = \
	%D%/adapter.c %D%/adapter.h \
	%D%/api.h \
	%D%/batch.c %D%/batch.h \
	%D%/bundler.c \
	%D%/commands.c \
	%D%/description.c \
	%D%/device.c %D%/device.h \
	%D%/driver.c %D%/driver.h \
	%D%/failure.c %D%/failure.h \
	%D%/kernel.c %D%/kernel.h \
	%D%/memory.c \
	%D%/plugin.c \
	%D%/pool.c %D%/pool.h \
	%D%/queue.c %D%/queue.h \
	%D%/sensors.c \
	%D%/slots.h \
	%D%/submission.c %D%/submission.h
%C%_vulkan_la_CPPFLAGS = $(AM_CPPFLAGS) $(XXHASH_CFLAGS)
%C%_vulkan_la_LDFLAGS = $(plugin_link_flags)
%C%_vulkan_la_LIBADD = plugins/common/libgpu.la $(XXHASH_LIBS)

# Drivers and layers may hold other versions of these libraries, so none of their symbols is exported.
vulkan_LTLIBRARIES += %D%/shaderc/shaderc.la
%C%_shaderc_shaderc_la_SOURCES = %D%/shaderc/compiler.c %D%/shaderc/compiler.h
%C%_shaderc_shaderc_la_LDFLAGS = $(plugin_link_flags) $(SHADERC_LIBS)
if LINUX
%C%_shaderc_shaderc_la_LDFLAGS += -Wl,--exclude-libs,ALL
endif
endif
