# All but the plugin's table of slots, so that tests can link the parts.
noinst_LTLIBRARIES += %D%/libparts.la
%C%_libparts_la_SOURCES = \
	%D%/crew.c %D%/crew.h \
	%D%/forks.c %D%/forks.h \
	%D%/grid.c %D%/grid.h \
	%D%/image.h \
	%D%/loader.c %D%/loader.h \
	%D%/machine.c %D%/machine.h \
	%D%/object.h \
	%D%/pool.c %D%/pool.h \
	%D%/processor.c %D%/processor.h \
	%D%/sensors.h \
	%D%/tally.c %D%/tally.h
if LINUX
%C%_libparts_la_SOURCES += %D%/cgroup.c %D%/cgroup.h %D%/sensors.c
else
%C%_libparts_la_SOURCES += %D%/sensors_portable.c
endif
%C%_libparts_la_LIBADD = plugins/common/libfindings.la -lm

plugin_LTLIBRARIES += %D%/cpu.la
%C%_cpu_la_SOURCES = %D%/bundler.c %D%/bundler.h %D%/generator.c %D%/generator.h %D%/plugin.c
%C%_cpu_la_LDFLAGS = $(plugin_link_flags)
%C%_cpu_la_LIBADD = %D%/libparts.la libweft-ir.la

build_id_inputs += $(%C%_libparts_la_SOURCES) $(%C%_cpu_la_SOURCES)
