# Direct3D and its compiler are opened at run time.
if WINDOWS
plugin_LTLIBRARIES += %D%/directcompute.la
%C%_directcompute_la_SOURCES = \
	%D%/adapter.c \
	%D%/compiler.c \
	%D%/device.c \
	%D%/directcompute.h \
	%D%/failure.c \
	%D%/kernel.c \
	%D%/memory.c \
	%D%/plugin.c \
	%D%/queue.c
%C%_directcompute_la_LDFLAGS = $(plugin_link_flags)
%C%_directcompute_la_LIBADD = platform/libplatform.la
endif
