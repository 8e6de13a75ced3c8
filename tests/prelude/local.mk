check_PROGRAMS += %D%/preprocessor
TESTS += %D%/preprocessor
%C%_preprocessor_SOURCES = %D%/preprocessor.c
%C%_preprocessor_CPPFLAGS = $(test_cpp_flags)
%C%_preprocessor_LDFLAGS = $(test_link_flags)
%C%_preprocessor_LDADD = libweft-compiler.la libweft-ir.la $(CRITERION_LIBS)
