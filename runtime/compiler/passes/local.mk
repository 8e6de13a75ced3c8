libweft_ir_la_SOURCES += \
	runtime/compiler/ir/rewrite.c runtime/compiler/ir/rewrite.h \
	%D%/branches.c \
	%D%/dead_code.c \
	%D%/fold.c %D%/fold.h \
	%D%/inline.c \
	%D%/passes.h \
	%D%/pipeline.c \
	%D%/pointers.c \
	%D%/promote.c \
	%D%/simplify.c \
	%D%/small_floats.c \
	%D%/summary.c \
	%D%/unroll.c
