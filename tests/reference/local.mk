check_PROGRAMS += %D%/plugin
TESTS += %D%/plugin
%C%_plugin_SOURCES = %D%/plugin.c $(plugins_reference_reference_la_SOURCES)
%C%_plugin_CPPFLAGS = $(test_cpp_flags)
%C%_plugin_LDFLAGS = $(test_link_flags)
%C%_plugin_LDADD = $(plugins_reference_reference_la_LIBADD) $(CRITERION_LIBS)
