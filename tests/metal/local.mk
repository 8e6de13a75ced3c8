# The plugin's own sources, with the stand-in in place of Apple's libraries.
check_LTLIBRARIES += %D%/metal.la
%C%_metal_la_SOURCES = \
	$(metal_sources) \
	%D%/commands.c \
	%D%/gpu.c \
	%D%/grid.c \
	%D%/objects.h \
	%D%/runtime.c \
	%D%/stand_in.h \
	tests/cuda/driver_grid.c
%C%_metal_la_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_metal_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_metal_la_LIBADD = $(XXHASH_LIBS) -ldl

check_PROGRAMS += %D%/plugin
%C%_plugin_SOURCES = %D%/plugin.c tests/core/fixture.c tests/core/fixture.h
%C%_plugin_CPPFLAGS = $(test_cpp_flags)
%C%_plugin_LDFLAGS = $(test_link_flags)
%C%_plugin_LDADD = libweft.la $(CRITERION_LIBS) -ldl
EXTRA_%C%_plugin_DEPENDENCIES = %D%/metal.la tests/core/mock.la

TESTS += %D%/plugin %D%/conform.sh
if !SANITIZERS
TESTS += %D%/language.sh
endif
EXTRA_DIST += %D%/compile.sh %D%/conform.sh %D%/language.sh %D%/metal_stdlib

# The long run. For example: make metal-check METAL_SEEDS=500
metal-check: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/metal.la tests/differential/compare$(EXEEXT)
	METAL_SEEDS=$${METAL_SEEDS:-50} WEFT_CACHE_DIR= $(srcdir)/%D%/conform.sh
