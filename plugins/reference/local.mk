plugin_LTLIBRARIES += %D%/reference.la
%C%_reference_la_SOURCES = \
	%D%/access.c \
	%D%/execute.c \
	%D%/machine.c %D%/machine.h \
	%D%/objects.c \
	%D%/plugin.c \
	%D%/program.c %D%/program.h \
	%D%/races.c \
	%D%/report.c \
	%D%/unset.c
%C%_reference_la_LDFLAGS = $(plugin_link_flags)
%C%_reference_la_LIBADD = libweft-ir.la -lm
