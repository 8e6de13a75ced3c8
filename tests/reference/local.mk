check_PROGRAMS += %D%/plugin
TESTS += %D%/plugin
%C%_plugin_SOURCES = %D%/plugin.c $(plugins_reference_reference_la_SOURCES)
%C%_plugin_CPPFLAGS = $(test_cpp_flags)
%C%_plugin_LDFLAGS = $(test_link_flags)
%C%_plugin_LDADD = $(plugins_reference_reference_la_LIBADD) $(CRITERION_LIBS)

check_PROGRAMS += %D%/checks
TESTS += %D%/checks
%C%_checks_SOURCES = %D%/checks.c
%C%_checks_CPPFLAGS = $(test_cpp_flags)
%C%_checks_LDFLAGS = $(test_link_flags)
%C%_checks_LDADD = libweft.la $(CRITERION_LIBS)
