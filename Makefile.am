# One non-recursive Makefile. Each folder adds its part in a local.mk.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/runtime/include -I$(srcdir)/runtime -I$(srcdir)
# Contraction is off because constant folding and the reference plugin must round as written.
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-fvisibility=hidden -ffp-contract=off -pthread $(WEFT_CFLAGS)

# libweft finds plugins in the folder "weft" beside itself, and a DLL goes beside the programs.
if WINDOWS
system_cpp_flags = $(windows_cpp_flags)
plugindir = $(bindir)/weft
module_suffix = .dll
else
plugindir = $(libdir)/weft
module_suffix = .so
endif
DEFS = @DEFS@ $(system_cpp_flags)
windows_cpp_flags = -isystem $(srcdir)/platform/windows/include -D_POSIX_THREAD_SAFE_FUNCTIONS
plugin_link_flags = -module -avoid-version -shared -no-undefined

if HAVE_CRITERION
CRITERION_CFLAGS = $(SYSTEM_CRITERION_CFLAGS)
CRITERION_LIBS = $(SYSTEM_CRITERION_LIBS)
else
CRITERION_CFLAGS = -I$(srcdir)/tests/runner
CRITERION_LIBS = tests/runner/librunner.la
endif
test_cpp_flags = $(AM_CPPFLAGS) $(CRITERION_CFLAGS) $(test_posix_flags) \
	-DTEST_SOURCE_DIR='"$(test_drive)$(abs_srcdir)"' \
	-DTEST_BUILD_DIR='"$(test_drive)$(abs_builddir)"'
if WINDOWS
# Wine's name for the host's root.
test_drive = Z:
else
test_link_flags = -no-install
endif
AM_TESTS_ENVIRONMENT = export WEFT_CACHE_DIR='$(abs_builddir)/test-cache' WEFT_VALIDATE=1;
if SANITIZERS
# ASan guesses the bounds of a loaded module's thread-local storage from its address, and when the
# guess is wrong the leak check crashes. A smaller quarantine spares the tests many page faults.
AM_TESTS_ENVIRONMENT += \
	export ASAN_OPTIONS="intercept_tls_get_addr=0:quarantine_size_mb=32:$$ASAN_OPTIONS";
endif

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
plugin_LTLIBRARIES =
TESTS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE README.md dev docs \
	build-aux/aarch64-libraries.sh build-aux/windows-libraries.sh
# Every file that decides what a compiled kernel looks like.
build_id_inputs =

pkginclude_HEADERS = runtime/include/weft/weft.h runtime/include/weft/plugin.h
pkgconfig_DATA = runtime/weft.pc
cmakedir = $(libdir)/cmake/weft
dist_cmake_DATA = runtime/weft-config.cmake
cmake_DATA = weft-config-version.cmake
EXTRA_DIST += runtime/weft-config-version.cmake.in
CLEANFILES += $(cmake_DATA)
weft-config-version.cmake: runtime/weft-config-version.cmake.in Makefile
	$(AM_V_GEN)sed 's/@[V]ERSION@/$(VERSION)/' $(srcdir)/runtime/$@.in >$@

include runtime/compiler/local.mk
include runtime/compiler/front/local.mk
include runtime/compiler/prelude/local.mk
include runtime/compiler/emit/local.mk
include runtime/compiler/fusion/local.mk
include runtime/core/local.mk
include runtime/library/local.mk
include runtime/pipeline/local.mk
include runtime/tuning/local.mk
include runtime/tuning/benchmark/local.mk
include plugins/common/local.mk
include plugins/reference/local.mk
include plugins/cpu/local.mk
include plugins/cpu/codegen/local.mk
include plugins/opencl/local.mk
include plugins/cuda/local.mk
include plugins/rocm/local.mk
include plugins/vulkan/local.mk
include plugins/metal/local.mk
include plugins/directcompute/local.mk
include api/local.mk
include web/local.mk
include examples/local.mk
include packaging/local.mk
include tests/local.mk
include tests/platform/local.mk
include platform/local.mk

# These links put the plugins beside libweft in the build tree too.
all-local: $(plugin_LTLIBRARIES) $(codegen_LTLIBRARIES) $(vulkan_LTLIBRARIES)
	@$(MKDIR_P) .libs/weft/cpu .libs/weft/vulkan
	@link() { ln -sf "$(abs_builddir)/$${1%/*}/.libs/$$(basename "$$1" .la)$(module_suffix)" \
		"$$2"; }; \
	for module in $(plugin_LTLIBRARIES); do link "$$module" .libs/weft; done; \
	for module in $(codegen_LTLIBRARIES); do link "$$module" .libs/weft/cpu; done; \
	for module in $(vulkan_LTLIBRARIES); do link "$$module" .libs/weft/vulkan; done

clean-local:
	rm -rf test-cache tests/scratch-* tests/core/scratch-*

# `./dev lint` names the sources. The analyser's budget for a function is a third of its default,
# and less in tests, where assertions would use up any budget.
CLANG_TIDY = clang-tidy
tidy_targets = $(addsuffix .tidy,$(filter-out $(macos_only),$(tidy_sources)))
macos_only = %/macos.c %_macos.c
windows_only = platform/windows/% plugins/directcompute/% tests/directcompute/% \
	$(filter-out tests/windows/commands.c,$(filter tests/windows/%,$(tidy_sources))) %_windows.c
tidy_windows_flags = --target=x86_64-w64-mingw32 -nostdlibinc $(windows_cpp_flags) \
	-idirafter /usr/x86_64-w64-mingw32/include -I$(srcdir)/tests/runner \
	$(if $(filter tests/%,$@),-I$(srcdir)/tests/windows/posix -include additions.h)
tidy_native_flags = $(LLVM_CPPFLAGS) $(JANSSON_CFLAGS) $(PNG_CFLAGS) $(XXHASH_CFLAGS) \
	$(OPENCL_CFLAGS) $(DAEMON_CFLAGS) $(OPENBLAS_CFLAGS) $(FFTW_CFLAGS) \
	$(cuda_test_flags) $(rocm_test_flags)
.PHONY: tidy $(tidy_targets)
tidy: $(tidy_targets)
$(tidy_targets): $(BUILT_SOURCES)
	$(CLANG_TIDY) --quiet $(srcdir)/$(@:.tidy=) -- -std=c11 -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(if $(filter tests/%,$@),20000,75000) \
		$(DEFS) -I. $(if $(filter tests/runner/%,$@),-I$(srcdir)/tests/runner) $(test_cpp_flags) \
		$(tidy_$(if $(filter $(windows_only),$(@:.tidy=)),windows,native)_flags) \
		-DTEST_DEVICE='"$(cli_test_device)"'
