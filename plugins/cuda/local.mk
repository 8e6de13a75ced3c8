plugin_LTLIBRARIES += %D%/cuda.la
%C%_cuda_la_SOURCES = \
	%D%/blas.c %D%/blas.h \
	%D%/bundler.c \
	%D%/compiler.c %D%/compiler.h \
	%D%/device.c %D%/device.h \
	%D%/plugin.c \
	%D%/vendor.c %D%/vendor.def %D%/vendor.h
%C%_cuda_la_LDFLAGS = $(plugin_link_flags)
%C%_cuda_la_LIBADD = plugins/common/libmirror.la
