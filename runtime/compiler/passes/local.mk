libweft_ir_la_SOURCES += \
	runtime/compiler/ir/rewrite.c runtime/compiler/ir/rewrite.h \
	%D%/accesses.c \
	%D%/alias.c %D%/alias.h \
	%D%/barriers.c \
	%D%/branches.c \
	%D%/contention.c %D%/contention.h \
	%D%/dead_code.c \
	%D%/encode.c \
	%D%/fold.c %D%/fold.h \
	%D%/forward.c \
	%D%/grid.c \
	%D%/guards.c \
	%D%/handover.c \
	%D%/hoist.c \
	%D%/inline.c \
	%D%/long_integers.c \
	%D%/loops.c %D%/loops.h \
	%D%/math.c \
	%D%/merge.c \
	%D%/pairs.c %D%/pairs.h \
	%D%/passes.h \
	%D%/phases.c %D%/phases.h \
	%D%/narrow_integers.c \
	%D%/neighbours.h \
	%D%/pipeline.c \
	%D%/pointers.c \
	%D%/promote.c \
	%D%/schedule.c \
	%D%/shapes.c %D%/shapes.h \
	%D%/simplify.c \
	%D%/sink.c \
	%D%/small_floats.c \
	%D%/summary.c \
	%D%/unroll.c \
	%D%/unswitch.c \
	%D%/variables.c
