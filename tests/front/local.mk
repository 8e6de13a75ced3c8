check_PROGRAMS += %D%/compile
TESTS += %D%/compile
%C%_compile_SOURCES = %D%/compile.c %D%/compile.h %D%/files.h %D%/kernels.c %D%/messages.c
%C%_compile_CPPFLAGS = $(test_cpp_flags)
%C%_compile_LDFLAGS = $(test_link_flags)
%C%_compile_LDADD = libweft-compiler.la libweft-ir.la $(CRITERION_LIBS)

check_PROGRAMS += %D%/execute
TESTS += %D%/execute
%C%_execute_SOURCES = %D%/execute.c %D%/files.h %D%/locale.c %D%/saved.c
%C%_execute_CPPFLAGS = $(test_cpp_flags)
if HAVE_LLVM
%C%_execute_CPPFLAGS += -DHAVE_CODE_GENERATOR
endif
%C%_execute_LDFLAGS = $(test_link_flags)
%C%_execute_LDADD = libweft.la platform/libplatform.la $(CRITERION_LIBS)

EXTRA_DIST += %D%/ir %D%/messages.txt %D%/programs
