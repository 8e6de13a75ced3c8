# Libtool builds a shared object only for a library that has somewhere to be installed.
check_LTLIBRARIES += %D%/mock.la %D%/no_entry.la
%C%_mock_la_SOURCES = %D%/mock.c %D%/mock.h
%C%_mock_la_CPPFLAGS = $(test_cpp_flags)
%C%_mock_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_mock_la_LIBADD = $(test_posix_libs)
%C%_no_entry_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)

check_PROGRAMS += %D%/core
TESTS += %D%/core %D%/programs.sh
# These backends need LLVM and shaderc.
if !WINDOWS
check_PROGRAMS += %D%/backends
TESTS += %D%/backends
endif
EXTRA_DIST += %D%/programs.sh

%C%_core_SOURCES = \
	%D%/buffer.c \
	%D%/cache.c \
	%D%/choice.c \
	%D%/context.c \
	%D%/features.c \
	%D%/fixture.c %D%/fixture.h \
	%D%/launch.c \
	%D%/limits.c \
	%D%/memory.c \
	%D%/nulls.c \
	%D%/program.c \
	%D%/queue.c
%C%_core_CPPFLAGS = $(test_cpp_flags)
%C%_core_LDFLAGS = $(test_link_flags)
%C%_core_LDADD = libweft.la platform/libplatform.la $(CRITERION_LIBS) -lm

%C%_backends_SOURCES = %D%/backends.c %D%/fixture.c %D%/fixture.h
%C%_backends_CPPFLAGS = $(test_cpp_flags)
%C%_backends_LDFLAGS = $(test_link_flags)
%C%_backends_LDADD = libweft.la $(CRITERION_LIBS)
