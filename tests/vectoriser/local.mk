if HAVE_LLVM
check_PROGRAMS += %D%/vectoriser
TESTS += %D%/vectoriser
endif
%C%_vectoriser_SOURCES = %D%/accesses.c %D%/arithmetic.c %D%/compare.c %D%/compare.h %D%/vectoriser.c
%C%_vectoriser_CPPFLAGS = $(test_cpp_flags)
%C%_vectoriser_LDFLAGS = $(test_link_flags)
%C%_vectoriser_LDADD = libweft.la -lm $(CRITERION_LIBS)
