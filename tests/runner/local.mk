EXTRA_DIST += %D%/outcomes.sh

check_LTLIBRARIES += %D%/librunner.la
%C%_librunner_la_SOURCES = \
	%D%/criterion/criterion.h %D%/criterion/redirect.h %D%/main.c %D%/runner.h %D%/test.c
%C%_librunner_la_CPPFLAGS = -I$(srcdir)/%D% $(AM_CPPFLAGS) $(test_posix_flags)
%C%_librunner_la_LIBADD = $(test_posix_libs)
if WINDOWS
%C%_librunner_la_SOURCES += %D%/child_windows.c
else
%C%_librunner_la_SOURCES += %D%/child_posix.c
endif

check_PROGRAMS += %D%/outcomes
TESTS += %D%/outcomes.sh
%C%_outcomes_CPPFLAGS = $(%C%_librunner_la_CPPFLAGS)
%C%_outcomes_LDFLAGS = $(test_link_flags)
%C%_outcomes_LDADD = %D%/librunner.la
