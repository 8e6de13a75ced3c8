# From source text to finished kernels. Link it with libweft-ir.la.
noinst_LTLIBRARIES += libweft-compiler.la
libweft_compiler_la_SOURCES = \
	runtime/compiler/compiler.c runtime/compiler/compiler.h runtime/compiler/finish.c \
	runtime/compiler/bounds.c runtime/compiler/bounds.h runtime/compiler/passes/encode.h \
	runtime/compiler/hidden.c runtime/compiler/hidden.h
nodist_libweft_compiler_la_SOURCES =

libweft_compiler_la_SOURCES += \
	runtime/compiler/soft_floats.c runtime/compiler/soft_floats.h \
	runtime/compiler/substitutes.c runtime/compiler/substitutes.h \
	%D%/front.h

# The preprocessor.
libweft_compiler_la_SOURCES += \
	%D%/diagnostic.c \
	%D%/flags.c \
	%D%/lexer.c %D%/lexer_characters.c \
	%D%/macro_definition.c %D%/macro_expansion.c %D%/macro_predefined.c \
	%D%/preprocessed.c %D%/preprocessed.h %D%/preprocessor.c %D%/preprocessor.h \
	%D%/preprocessor_condition.c %D%/preprocessor_include.c \
	%D%/token.h

# The parser and the type checker.
libweft_compiler_la_SOURCES += \
	%D%/accesses.c %D%/attributes.c %D%/calls.c %D%/conversions.c \
	%D%/declarations.c %D%/declarators.c %D%/expressions.c %D%/front.c %D%/functions.c \
	%D%/initializers.c %D%/jumps.c %D%/layouts.c %D%/literals.c %D%/operators.c \
	%D%/parser.c %D%/parser.h %D%/scope.c %D%/specifiers.c %D%/statements.c \
	%D%/syntax.h %D%/tables.c %D%/tags.c %D%/types.c %D%/types.h

# Lowering to the IR, and the built-ins that are written as IR.
libweft_compiler_la_SOURCES += \
	%D%/builtins.c %D%/builtins.h %D%/builtins_conversion.c %D%/builtins_memory.c \
	%D%/builtins_launch.c %D%/builtins_printf.c %D%/builtins_relation.c \
	%D%/builtins_work_items.c \
	%D%/lower.h %D%/lower_calls.c %D%/lower_expressions.c %D%/lower_operations.c \
	%D%/lower_places.c %D%/lower_statements.c %D%/records.c

build_id_inputs += $(libweft_compiler_la_SOURCES)
