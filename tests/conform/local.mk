check_LTLIBRARIES += %D%/liar.la
%C%_liar_la_CPPFLAGS = $(test_cpp_flags)
%C%_liar_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_liar_la_LIBADD = platform/libplatform.la

# For Windows, these are part of tests/windows/commands.
if !WINDOWS
check_PROGRAMS += %D%/conform
TESTS += %D%/conform
%C%_conform_SOURCES = %D%/command.c %D%/lies.c tests/cli/shell.c tests/cli/shell.h
%C%_conform_CPPFLAGS = $(test_cpp_flags) $(JANSSON_CFLAGS) -DTEST_DEVICE='"$(cli_test_device)"'
%C%_conform_LDFLAGS = $(test_link_flags)
%C%_conform_LDADD = $(JANSSON_LIBS) $(CRITERION_LIBS)
endif
