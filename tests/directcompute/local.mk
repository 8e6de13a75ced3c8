if WINDOWS
directcompute_launcher = $(srcdir)/%D%/wine.sh
directcompute_test_compiler = %D%/d3dcompiler_47.la

check_LTLIBRARIES += %D%/d3dcompiler_47.la
%C%_d3dcompiler_47_la_SOURCES = %D%/compiler.c
%C%_d3dcompiler_47_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)

check_PROGRAMS += %D%/plugin
%C%_plugin_SOURCES = %D%/faults.c %D%/faults.h %D%/plugin.c tests/core/fixture.c
%C%_plugin_CPPFLAGS = $(test_cpp_flags)
%C%_plugin_LDFLAGS = $(test_link_flags)
%C%_plugin_LDADD = libweft.la $(CRITERION_LIBS) -ld3d11 -ldxgi
EXTRA_%C%_plugin_DEPENDENCIES = %D%/d3dcompiler_47.la tests/core/mock.la

TESTS += %D%/conform.sh %D%/plugin.sh
endif
EXTRA_DIST += %D%/conform.sh %D%/plugin.sh %D%/vkd3d.sh %D%/wine.sh
