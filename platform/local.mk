# Three parts: for everything, for libweft alone, and for programs alone.
noinst_LTLIBRARIES += %D%/libplatform.la %D%/libmodules.la %D%/libprogram.la
%C%_libplatform_la_SOURCES = \
	%D%/clock.h \
	%D%/environment.h \
	%D%/files.c %D%/files.h \
	%D%/libraries.h \
	%D%/machine.h \
	%D%/memory.h \
	%D%/paths.c %D%/paths.h \
	%D%/search.c %D%/search.h \
	%D%/system.h \
	%D%/text.c %D%/text.h \
	%D%/threads.h
%C%_libmodules_la_SOURCES = %D%/modules.h
%C%_libprogram_la_SOURCES = %D%/program.h %D%/signals.h

# Everything else gets them through one of these. A shared library takes in the whole of what it
# names, so it may name only one.
libweft_ir_la_LIBADD += %D%/libplatform.la
plugins_common_libgpu_la_LIBADD += %D%/libplatform.la
libweft_api_la_LIBADD += %D%/libplatform.la %D%/libprogram.la
libweft_la_LIBADD += %D%/libmodules.la

if WINDOWS
%C%_libplatform_la_SOURCES += \
	%D%/windows/clock.c \
	%D%/windows/environment.c \
	%D%/windows/files.c \
	%D%/windows/include/fenv.h %D%/windows/include/math.h %D%/windows/include/string.h \
	%D%/windows/libraries.c \
	%D%/windows/machine.c \
	%D%/windows/memory.c \
	%D%/windows/security.c %D%/windows/security.h \
	%D%/windows/text.c \
	%D%/windows/threads.c \
	%D%/windows/win32.c %D%/windows/win32.h
%C%_libplatform_la_LIBADD = -ladvapi32 -lcfgmgr32 -lntdll -lsynchronization
%C%_libmodules_la_SOURCES += %D%/windows/modules.c
%C%_libprogram_la_SOURCES += %D%/windows/program.c %D%/windows/signals.c
else
%C%_libplatform_la_SOURCES += \
	%D%/posix/clock.c \
	%D%/posix/environment.c \
	%D%/posix/files.c \
	%D%/posix/flavour.h \
	%D%/posix/libraries.c \
	%D%/posix/machine.c \
	%D%/posix/memory.c \
	%D%/posix/text.c \
	%D%/posix/threads.c
if MACOS
%C%_libplatform_la_SOURCES += %D%/posix/macos.c
else
%C%_libplatform_la_SOURCES += %D%/posix/linux.c
endif
%C%_libmodules_la_SOURCES += %D%/posix/modules.c
%C%_libmodules_la_LIBADD = $(LTDL_LIBS)
%C%_libprogram_la_SOURCES += %D%/posix/program.c %D%/posix/signals.c
endif
