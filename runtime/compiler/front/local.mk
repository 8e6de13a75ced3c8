# From source text to finished kernels. Link it with libweft-ir.la.
noinst_LTLIBRARIES += libweft-compiler.la
libweft_compiler_la_SOURCES = \
	runtime/compiler/compiler.c runtime/compiler/compiler.h runtime/compiler/finish.c
nodist_libweft_compiler_la_SOURCES =

libweft_compiler_la_SOURCES += \
	%D%/front.h

# The preprocessor.
libweft_compiler_la_SOURCES += \
	%D%/diagnostic.c \
	%D%/flags.c \
	%D%/lexer.c %D%/lexer_characters.c \
	%D%/macro_definition.c %D%/macro_expansion.c %D%/macro_predefined.c \
	%D%/preprocessor.c %D%/preprocessor.h \
	%D%/preprocessor_condition.c %D%/preprocessor_include.c \
	%D%/token.h
