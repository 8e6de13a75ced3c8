libweft_ir_la_SOURCES += \
	runtime/compiler/ir/rewrite.c runtime/compiler/ir/rewrite.h \
	%D%/accesses.c \
	%D%/barriers.c \
	%D%/branches.c \
	%D%/dead_code.c \
	%D%/encode.c \
	%D%/fold.c %D%/fold.h \
	%D%/forward.c \
	%D%/grid.c \
	%D%/handover.c \
	%D%/inline.c \
	%D%/passes.h \
	%D%/phases.c %D%/phases.h \
	%D%/narrow_integers.c \
	%D%/pipeline.c \
	%D%/pointers.c \
	%D%/promote.c \
	%D%/shapes.c %D%/shapes.h \
	%D%/simplify.c \
	%D%/small_floats.c \
	%D%/summary.c \
	%D%/unroll.c \
	%D%/variables.c
