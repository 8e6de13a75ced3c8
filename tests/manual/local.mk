# The manual's samples and references, and the surface that scripts rely on.
EXTRA_DIST += %D%/blocks.mjs %D%/commands.mjs %D%/frame.h %D%/pages.mjs %D%/pages.sh \
	%D%/references.mjs %D%/samples.mjs %D%/session.sh \
	%D%/surface.mjs %D%/surface.sh %D%/surface.txt

if HAVE_DAEMON
TESTS += %D%/surface.sh

extend-surface: all
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) EXTEND_SURFACE=1 $(srcdir)/%D%/surface.sh

if HAVE_LLVM
if !SANITIZERS
TESTS += %D%/pages.sh
# Through a variable, or Automake would leave out its own rule for the log.
pages_log = %D%/pages.sh.log
$(pages_log): tests/kit/installed.tar

# For example: make check-manual PAGES='README.md docs/daemon.md'
check-manual: all
	@$(MAKE) $(AM_MAKEFLAGS) tests/kit/installed.tar tests/differential/compare
	$(AM_V_at)$(AM_TESTS_ENVIRONMENT) $(srcdir)/%D%/pages.sh $(PAGES)
endif
endif
endif
