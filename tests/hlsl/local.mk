check_PROGRAMS += %D%/lowerings
TESTS += %D%/lowerings
%C%_lowerings_SOURCES = %D%/long_integers.c %D%/source.c tests/glsl/machine.c
%C%_lowerings_CPPFLAGS = $(test_cpp_flags)
%C%_lowerings_LDFLAGS = $(test_link_flags)
%C%_lowerings_LDADD = libweft-compiler.la libweft-ir.la -lm $(CRITERION_LIBS)

if HAVE_VULKAN
check_LTLIBRARIES += %D%/hlsl.la
%C%_hlsl_la_SOURCES = %D%/plugin.c plugins/vulkan/shaderc/compiler.c
%C%_hlsl_la_CPPFLAGS = $(test_cpp_flags) -Dshaderc_compile_into_spv=compile_as_hlsl
%C%_hlsl_la_LDFLAGS = \
	$(plugin_link_flags) -rpath $(plugindir) -Wl,--exclude-libs,ALL $(SHADERC_LIBS)
%C%_hlsl_la_LIBADD = -ldl

check_PROGRAMS += %D%/kernels
TESTS += %D%/kernels
%C%_kernels_SOURCES = %D%/kernels.c tests/glsl/written.c
%C%_kernels_CPPFLAGS = $(test_cpp_flags)
%C%_kernels_LDFLAGS = $(test_link_flags)
%C%_kernels_LDADD = tests/differential/libdifferential.la $(CRITERION_LIBS)

TESTS += %D%/run.sh

# For example: make hlsl HLSL_SEEDS=1000 HLSL_CASES=5000 VKD3D=vkd3d-compiler
HLSL_SEEDS = 100
HLSL_CASES = 300
hlsl: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/hlsl.la tests/differential/compare$(EXEEXT) tests/piglit/run$(EXEEXT)
	JOBS=$(JOBS) VKD3D='$(VKD3D)' PIGLIT_FOLDERS='$(piglit_folders)' \
		$(srcdir)/%D%/run.sh whole $(HLSL_SEEDS) $(HLSL_CASES)
endif
EXTRA_DIST += %D%/hlsl.piglit %D%/run.sh
