EXTRA_DIST += %D%/launch.in %D%/true_math.h %D%/unpack.sh

if WINDOWS
# The POSIX functions that tests use.
check_LTLIBRARIES += %D%/libposix.la
%C%_libposix_la_SOURCES = \
	%D%/posix/additions.h %D%/posix/dlfcn.h %D%/posix/fnmatch.h %D%/posix/glob.h %D%/posix/posix.c
%C%_libposix_la_CPPFLAGS = $(AM_CPPFLAGS) $(test_posix_flags)
test_posix_flags = -I$(srcdir)/%D%/posix -include $(srcdir)/%D%/posix/additions.h
test_posix_libs = %D%/libposix.la

check_LTLIBRARIES += %D%/decoy.la
%C%_decoy_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)

if HAVE_DAEMON
check_PROGRAMS += %D%/daemon
TESTS += %D%/daemon
%C%_daemon_CPPFLAGS = $(test_cpp_flags)
%C%_daemon_LDADD = platform/libdaemon.la platform/libplatform.la $(CRITERION_LIBS)
endif

LOG_COMPILER = %D%/launch
check_SCRIPTS += %D%/launch %D%/commands
CLEANFILES += %D%/launch %D%/commands %D%/weft %D%/weftd
windows_libraries = $(patsubst -L%/lib,%/bin,$(firstword $(filter -L%,$(JANSSON_LIBS))))
%D%/launch: %D%/launch.in Makefile
	$(AM_V_GEN)$(MKDIR_P) %D% && \
	$(SED) 's|@''build@|$(abs_builddir)|; s|@''libraries@|$(windows_libraries)|' \
		$(srcdir)/%D%/launch.in > $@.tmp && chmod +x $@.tmp && mv $@.tmp $@ && \
	ln -sf launch %D%/weft && ln -sf launch %D%/weftd && $@ true

# The tests of the command line are shell commands, so their program is built for this machine.
TESTS += %D%/commands
windows_installed_logs = %D%/commands.log tests/rest/run.sh.log
$(windows_installed_logs): tests/kit/installed.tar
CC_FOR_BUILD = cc
windows_commands_sources = \
	tests/cli/commands.c tests/cli/library.c tests/cli/pipelines.c tests/cli/run.c \
	tests/cli/shell.c tests/conform/command.c tests/conform/lies.c %D%/commands.c \
	tests/runner/child_posix.c tests/runner/main.c tests/runner/test.c
%D%/commands: $(windows_commands_sources) tests/cli/shell.h tests/system.h Makefile
	$(AM_V_CCLD)$(MKDIR_P) %D% && $(CC_FOR_BUILD) -I$(srcdir)/tests/runner $(AM_CPPFLAGS) @DEFS@ \
		-DTEST_SOURCE_DIR='"$(abs_srcdir)"' -DTEST_BUILD_DIR='"$(abs_builddir)"' \
		-DTEST_DEVICE='"$(cli_test_device)"' -DTEST_UNDER_WINE $(filter %.c,$^) -ljansson -o $@
endif
EXTRA_DIST += %D%/commands.c
