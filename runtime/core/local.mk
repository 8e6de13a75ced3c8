lib_LTLIBRARIES += libweft.la
libweft_la_SOURCES = \
	%D%/argument.c %D%/argument.h \
	%D%/buffer.c \
	%D%/builds.c \
	%D%/bundle.h %D%/bundle_format.c %D%/bundle_launch.c %D%/bundle_make.c %D%/bundle_shapes.c \
	%D%/cache.c %D%/cache.h \
	%D%/child.c \
	%D%/choice.c \
	%D%/command.c %D%/command.h \
	%D%/context.c %D%/context.h \
	%D%/copy.c \
	%D%/device.c %D%/device.h \
	%D%/emit.c \
	%D%/error.c %D%/error.h \
	%D%/eviction.c \
	%D%/execute.c \
	%D%/failure.c \
	%D%/flags.c \
	%D%/launch.c %D%/launch.h %D%/launch_calls.c \
	%D%/limits.c %D%/limits.h \
	%D%/list.h \
	%D%/loader.c \
	%D%/presence.c %D%/presence.h \
	%D%/print.c \
	%D%/program.c %D%/program.h \
	%D%/queue.c \
	%D%/range.c %D%/range.h \
	%D%/rank.c \
	%D%/routes.c \
	%D%/sample.c \
	%D%/schedule.c \
	%D%/scratch.c %D%/scratch.h \
	%D%/self_test.c \
	%D%/sequence.c %D%/sequence.h \
	%D%/sources.c \
	%D%/storage.c %D%/storage.h \
	%D%/stored.c %D%/stored.h \
	%D%/trace.c \
	%D%/variant.c \
	%D%/visibility.c
libweft_la_CPPFLAGS = $(AM_CPPFLAGS) $(XXHASH_CFLAGS) -DWEFT_BUILDING_LIBRARY
libweft_la_LIBADD = libweft-compiler.la libweft-ir.la $(XXHASH_LIBS) -lm
libweft_la_LDFLAGS = -version-info 0:0:0 -no-undefined
if LINUX
libweft_la_LDFLAGS += -Wl,--version-script=$(srcdir)/%D%/libweft.map
endif
EXTRA_libweft_la_DEPENDENCIES = %D%/libweft.map
EXTRA_DIST += %D%/libweft.map
