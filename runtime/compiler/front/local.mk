# From source text to finished kernels. Link it with libweft-ir.la.
noinst_LTLIBRARIES += libweft-compiler.la
libweft_compiler_la_SOURCES = runtime/compiler/compiler.h
nodist_libweft_compiler_la_SOURCES =

libweft_compiler_la_SOURCES += \
	%D%/front.h
