check_LTLIBRARIES += %D%/plain_c.la
%C%_plain_c_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_plain_c_la_LIBADD = -ldl

check_PROGRAMS += %D%/emit
%C%_emit_SOURCES = %D%/edges.c %D%/golden.c
%C%_emit_CPPFLAGS = $(test_cpp_flags)
%C%_emit_LDFLAGS = $(test_link_flags)
%C%_emit_LDADD = libweft-compiler.la tests/differential/libdifferential.la $(CRITERION_LIBS)

TESTS += %D%/emit %D%/generated.sh
EXTRA_DIST += %D%/edges.cl %D%/generated.sh %D%/golden
