EXTRA_DIST += %D%/daemon.mjs

if LINUX
EXTRA_PROGRAMS += %D%/launches
CLEANFILES += %D%/launches
%C%_launches_CPPFLAGS = $(scene_cpp_flags)
%C%_launches_LDFLAGS = $(test_link_flags)
%C%_launches_LDADD = $(scene_libs)

soak: all
	$(MAKE) $(AM_MAKEFLAGS) tests/core/mock.la %D%/launches
	%D%/launches
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) $(srcdir)/tests/rest/run.sh ../soak/daemon.mjs
endif
