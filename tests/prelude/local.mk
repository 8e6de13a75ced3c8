check_PROGRAMS += %D%/preprocessor
TESTS += %D%/preprocessor
%C%_preprocessor_SOURCES = %D%/preprocessor.c
%C%_preprocessor_CPPFLAGS = $(test_cpp_flags)
%C%_preprocessor_LDFLAGS = $(test_link_flags)
%C%_preprocessor_LDADD = libweft-compiler.la libweft-ir.la $(CRITERION_LIBS)

check_PROGRAMS += %D%/built_ins
TESTS += %D%/built_ins
%C%_built_ins_SOURCES = \
	%D%/harness.c %D%/harness.h %D%/integers.c %D%/reals.c %D%/reals.def %D%/values.c
%C%_built_ins_CPPFLAGS = $(test_cpp_flags)
if HAVE_LLVM
%C%_built_ins_CPPFLAGS += -DHAVE_CODE_GENERATOR
endif
%C%_built_ins_LDFLAGS = $(test_link_flags)
%C%_built_ins_LDADD = libweft.la $(CRITERION_LIBS) -lm
if WINDOWS
%C%_built_ins_CPPFLAGS += -include $(srcdir)/tests/windows/true_math.h
%C%_built_ins_LDADD += -lquadmath
endif
