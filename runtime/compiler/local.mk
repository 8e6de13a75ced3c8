# The IR and its passes, which the in-tree plugins link too.
noinst_LTLIBRARIES += libweft-ir.la
libweft_ir_la_SOURCES = \
	%D%/records.h \
	%D%/support/arena.c %D%/support/arena.h \
	%D%/support/spelling.c %D%/support/spelling.h \
	%D%/ir/build.c \
	%D%/ir/evaluate.c \
	%D%/ir/parse.c %D%/ir/print.c %D%/ir/syntax.c %D%/ir/syntax.h \
	%D%/ir/validate.c \
	%D%/ir/ir.c %D%/ir/ir.h %D%/ir/operations.def
nodist_libweft_ir_la_SOURCES = build_id.c
libweft_ir_la_LIBADD = -lm

build_id_inputs += $(libweft_ir_la_SOURCES)
CLEANFILES += build_id.c
build_id.c: $(build_id_inputs)
	$(AM_V_GEN)id=$$(cd $(srcdir) && cat $(build_id_inputs) | cksum | tr ' ' -) && \
	echo "const char ir_build_id[] = \"$(PACKAGE_VERSION)-$$id\";" > $@

include %D%/passes/local.mk
