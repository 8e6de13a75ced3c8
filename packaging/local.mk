# The manual keeps its shape, so that its links work.
dist_doc_DATA = README.md
manualdir = $(docdir)/docs
manual_DATA = $(wildcard $(srcdir)/docs/*)

# Man pages come from the programs' help, so a cross build has none.
EXTRA_DIST += %D%/man
if !CROSS_COMPILING
make_man_page = $(AM_V_GEN)$(AWK) -f $(srcdir)/%D%/man/from-help.awk -v version=$(PACKAGE_VERSION)
nodist_man_MANS = weft.1
CLEANFILES += $(nodist_man_MANS)
weft.1: %D%/man/weft.1.in %D%/man/from-help.awk api/weft$(EXEEXT)
	$(make_man_page) -v program=api/weft $(srcdir)/%D%/man/$@.in >$@.tmp && mv $@.tmp $@
if HAVE_DAEMON
nodist_man_MANS += weftd.8 weftd.conf.5
weftd.8: %D%/man/weftd.8.in
weftd.conf.5: %D%/man/weftd.conf.5.in
weftd.8 weftd.conf.5: %D%/man/from-help.awk api/weftd$(EXEEXT)
	$(make_man_page) -v program=api/weftd $(srcdir)/%D%/man/$@.in >$@.tmp && mv $@.tmp $@
endif
endif

# Bash looks for a file with the name of the command.
completiondir = $(datadir)/bash-completion/completions
completion_DATA = %D%/completion/weft
if HAVE_DAEMON
completion_DATA += %D%/completion/weftd
endif
EXTRA_DIST += %D%/completion/weft.sh
CLEANFILES += $(completion_DATA)
$(completion_DATA): %D%/completion/weft.sh
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $(srcdir)/%D%/completion/weft.sh >$@

EXTRA_DIST += %D%/portable/pack.sh %D%/portable/test-gpus.sh %D%/portable/weft.sh

# An archive to carry to a machine with a GPU.
portable_name = $(distdir)-portable
CLEANFILES += $(portable_name).tar.gz
.PHONY: portable
portable: all
	MAKE='$(MAKE)' $(srcdir)/%D%/portable/pack.sh $(portable_name) '$(bindir)' '$(libdir)'

EXTRA_DIST += %D%/build-debian.sh %D%/debian %D%/rpm %D%/systemd %D%/windows \
	%D%/tests/explain.c %D%/tests/fresh-root.sh %D%/tests/help.sh %D%/tests/life-cycle.sh \
	%D%/tests/windows-zip.sh
if !CROSS_COMPILING
TESTS += %D%/tests/help.sh
AM_TESTS_ENVIRONMENT += export TEST_SOURCE_DIR='$(abs_srcdir)';
endif

# Packages are built from the release archive, into the folder "packages".
.PHONY: deb check-deb rpm zip check-zip
deb: dist-gzip
	rm -rf packages/deb && $(MKDIR_P) packages
	$(srcdir)/%D%/build-debian.sh $(distdir).tar.gz packages/deb

check-deb: deb
	$(srcdir)/%D%/tests/fresh-root.sh packages/deb/$(distdir)

rpm: dist-gzip
	rm -rf packages/rpm
	MAKEFLAGS='' rpmbuild -ta --define '_topdir $(abs_builddir)/packages/rpm' $(RPMBUILD_FLAGS) \
		$(distdir).tar.gz

if WINDOWS
zip_name = $(distdir)-windows-$(host_cpu)
CLEANFILES += $(zip_name).zip
zip: all
	MAKE='$(MAKE)' OBJDUMP='$(OBJDUMP)' STRIP='$(STRIP)' $(srcdir)/%D%/windows/zip.sh $(zip_name) \
		'$(prefix)' '$(PKG_CONFIG_LIBDIR)/../..' '$(CHART_JS)'

check-zip: zip
	CC='$(CC)' $(srcdir)/%D%/tests/windows-zip.sh $(zip_name).zip
endif

include %D%/monitoring/local.mk
