check_PROGRAMS += %D%/lowerings
TESTS += %D%/lowerings
%C%_lowerings_SOURCES = %D%/accesses.c %D%/floats.c %D%/integers.c %D%/machine.c %D%/machine.h
%C%_lowerings_CPPFLAGS = $(test_cpp_flags)
%C%_lowerings_LDFLAGS = $(test_link_flags)
%C%_lowerings_LDADD = libweft-compiler.la libweft-ir.la -lm $(CRITERION_LIBS)
