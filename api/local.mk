# Everything here sees the runtime through weft.h alone, so runtime/ is not on the include path.
api_cpp_flags = -D_GNU_SOURCE -I$(srcdir)/runtime/include -I$(srcdir) \
	$(JANSSON_CFLAGS) $(PNG_CFLAGS)

# File formats, pipeline files, arguments and JSON views, for every front end.
noinst_LTLIBRARIES += libweft-api.la
libweft_api_la_SOURCES = \
	%D%/arguments/arguments.c %D%/arguments/arguments.h %D%/arguments/values.c \
	%D%/formats/array.c %D%/formats/array.h \
	%D%/formats/block.c %D%/formats/block.h \
	%D%/formats/csv.c \
	%D%/formats/csv_number.c %D%/formats/csv_number.h \
	%D%/formats/csv_rows.c %D%/formats/csv_rows.h \
	%D%/formats/fill.c %D%/formats/fill.h \
	%D%/formats/format.c %D%/formats/format.h \
	%D%/formats/grid.c %D%/formats/grid.h \
	%D%/formats/npy.c \
	%D%/formats/npy_header.c %D%/formats/npy_header.h \
	%D%/formats/png.c \
	%D%/formats/report.c %D%/formats/report.h \
	%D%/formats/scalar.c %D%/formats/scalar.h \
	%D%/formats/statistics.c %D%/formats/statistics.h \
	%D%/hints/hint.c %D%/hints/hint.h \
	%D%/pipeline/file.c %D%/pipeline/file.h \
	%D%/pipeline/measure.c %D%/pipeline/messages.c %D%/pipeline/reader.h %D%/pipeline/stages.c \
	%D%/views/views.c %D%/views/views.h
libweft_api_la_CPPFLAGS = $(api_cpp_flags)
libweft_api_la_LIBADD = $(JANSSON_LIBS) $(PNG_LIBS) -lm

include %D%/cli/local.mk
include %D%/benchmark/local.mk
include %D%/monitoring/local.mk
include %D%/rest/local.mk
include %D%/conform/local.mk

# The top of the build tree gets only a link, because libtool would put a program there in
# .libs/weft, which is the plugins' folder.
noinst_DATA = weft
CLEANFILES += weft
weft: %D%/weft$(EXEEXT)
	$(AM_V_GEN)rm -f $@ && $(LN_S) %D%/weft$(EXEEXT) $@
