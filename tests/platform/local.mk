check_PROGRAMS += %D%/platform
TESTS += %D%/platform
%C%_platform_SOURCES = %D%/files.c %D%/numbers.c %D%/process.c
if WINDOWS
%C%_platform_SOURCES += %D%/locale_windows.c
endif
%C%_platform_CPPFLAGS = $(test_cpp_flags)
%C%_platform_LDFLAGS = $(test_link_flags)
%C%_platform_LDADD = platform/libplatform.la $(CRITERION_LIBS) -lm
EXTRA_DIST += %D%/macos.sh
