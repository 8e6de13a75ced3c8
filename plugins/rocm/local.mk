plugin_LTLIBRARIES += %D%/rocm.la
%C%_rocm_la_SOURCES = \
	%D%/bundler.c \
	%D%/compiler.c %D%/compiler.h \
	%D%/device.c %D%/device.h \
	%D%/plugin.c \
	%D%/vendor.c %D%/vendor.def %D%/vendor.h
%C%_rocm_la_LDFLAGS = $(plugin_link_flags)
%C%_rocm_la_LIBADD = plugins/common/libmirror.la
