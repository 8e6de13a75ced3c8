bin_PROGRAMS += api/weft
api_weft_SOURCES = \
	%D%/arguments.c %D%/arguments.h \
	%D%/check.c \
	%D%/command.c %D%/command.h \
	%D%/compile.c \
	%D%/conform.c \
	%D%/devices.c \
	%D%/emit.c \
	%D%/files.c %D%/files.h \
	%D%/main.c \
	%D%/outputs.c %D%/outputs.h \
	%D%/pipeline.c %D%/pipeline.h \
	%D%/plugins.c \
	%D%/print.c %D%/print.h \
	%D%/printed.c %D%/printed.h \
	%D%/range.c %D%/range.h \
	%D%/results.c %D%/results.h \
	%D%/run.c \
	%D%/signals.c %D%/signals.h \
	%D%/source.c %D%/source.h \
	%D%/verify.c %D%/verify.h
api_weft_SOURCES += \
	api/compile/files.h api/compile/header.c api/compile/source.c \
	api/compile/output.c api/compile/output.h \
	api/compile/types.c api/compile/types.h
api_weft_CPPFLAGS = $(api_cpp_flags)
api_weft_LDADD = libweft-conform.la libweft-api.la libweft.la
