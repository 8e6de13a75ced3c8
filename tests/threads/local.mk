EXTRA_DIST += %D%/races.supp

if LINUX
check_PROGRAMS += %D%/threads
TESTS += %D%/threads
%C%_threads_CPPFLAGS = $(scene_cpp_flags)
%C%_threads_LDFLAGS = $(test_link_flags)
%C%_threads_LDADD = $(scene_libs)
endif

# ThreadSanitizer needs a build of its own. That makes only libweft, two plugins and the test.
thread_build = %D%/sanitized
thread_make_flags = -C $(thread_build) vulkan_LTLIBRARIES= \
	plugin_LTLIBRARIES='plugins/cpu/cpu.la plugins/reference/reference.la'

$(thread_build)/Makefile:
	$(MKDIR_P) $(thread_build)
	cd $(thread_build) && $(abs_srcdir)/configure -q CC='$(CC)' \
		CFLAGS='-O1 -g -fsanitize=thread'

# The sanitizer does not start if addresses are as random as newer systems make them.
check-threads: $(thread_build)/Makefile
	$(MAKE) $(thread_make_flags) built-sources
	$(MAKE) $(thread_make_flags) all-local tests/core/mock.la %D%/threads
	TSAN_OPTIONS="suppressions='$(abs_srcdir)/%D%/races.supp':$$TSAN_OPTIONS" \
		setarch -R $(thread_build)/%D%/threads
built-sources: $(BUILT_SOURCES)

distclean-local:
	rm -rf $(thread_build)
