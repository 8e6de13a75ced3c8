# The cpu plugin's code generator. It has a folder of its own, where nothing looks for plugins.
codegendir = $(plugindir)/cpu
codegen_LTLIBRARIES =
codegen_sources = \
	%D%/arithmetic.c \
	%D%/calls.c \
	%D%/control.c \
	%D%/conversions.c \
	%D%/costs.c \
	%D%/describe.c \
	%D%/division.c \
	%D%/emit.h \
	%D%/entry.c \
	%D%/gathers.c \
	%D%/generate.c \
	%D%/kernel.c %D%/kernel.h \
	%D%/llvm.c \
	%D%/masks.c \
	%D%/memory.c \
	%D%/pack.c \
	%D%/partial.c \
	%D%/patterns.c \
	%D%/pieces.c \
	%D%/plan.c \
	%D%/prefetch.c \
	%D%/read_ahead.c \
	%D%/runs.c \
	%D%/serial.c \
	%D%/shorts.c \
	%D%/speculate.c \
	%D%/spreads.c \
	%D%/steps.c \
	%D%/tallies.c \
	%D%/transfer.h \
	%D%/values.c \
	%D%/write_behind.c
build_id_inputs += $(codegen_sources)

if HAVE_LLVM
codegen_LTLIBRARIES += %D%/llvm.la
%C%_llvm_la_SOURCES = $(codegen_sources)
%C%_llvm_la_CPPFLAGS = $(AM_CPPFLAGS) $(LLVM_CPPFLAGS)
%C%_llvm_la_LDFLAGS = $(plugin_link_flags)
%C%_llvm_la_LIBADD = libweft-ir.la $(LLVM_LIBS)
endif
