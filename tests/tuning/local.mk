check_PROGRAMS += %D%/tuning
TESTS += %D%/tuning

# The tests store profiles as a benchmark does, through code that libweft does not export.
%C%_tuning_SOURCES = \
	%D%/choice.c \
	%D%/learning.c \
	%D%/machine.c %D%/machine.h \
	%D%/objections.c \
	%D%/plan.c \
	%D%/profile.c \
	%D%/queue.c \
	%D%/self_test.c \
	%D%/work.c \
	runtime/core/stored.c \
	runtime/tuning/profile.c \
	tests/core/fixture.c tests/core/fixture.h
%C%_tuning_CPPFLAGS = $(test_cpp_flags) $(XXHASH_CFLAGS)
%C%_tuning_LDFLAGS = $(test_link_flags)
%C%_tuning_LDADD = platform/libplatform.la libweft.la $(CRITERION_LIBS) $(XXHASH_LIBS) -lm
EXTRA_%C%_tuning_DEPENDENCIES = tests/core/mock.la
