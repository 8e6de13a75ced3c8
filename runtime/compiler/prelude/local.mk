prelude_sources = \
	%D%/arithmetic.cl \
	%D%/min_max.cl
prelude_inputs = %D%/embed.awk %D%/types.def $(prelude_sources)

libweft_compiler_la_SOURCES += %D%/prelude.c %D%/prelude.h
nodist_libweft_compiler_la_SOURCES += prelude_sources.c
build_id_inputs += $(prelude_inputs)
EXTRA_DIST += $(prelude_inputs)
CLEANFILES += prelude_sources.c

prelude_sources.c: $(prelude_inputs)
	$(AM_V_GEN)(cd $(srcdir) && LC_ALL=C $(AWK) -f $(prelude_inputs)) > $@.tmp && mv $@.tmp $@
