check_PROGRAMS += %D%/ir
TESTS += %D%/ir
%C%_ir_SOURCES = %D%/evaluate.c %D%/text.c %D%/validate.c
%C%_ir_CPPFLAGS = $(test_cpp_flags)
%C%_ir_LDFLAGS = $(test_link_flags)
%C%_ir_LDADD = libweft-ir.la -lm $(CRITERION_LIBS)
