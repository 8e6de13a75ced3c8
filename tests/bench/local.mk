EXTRA_DIST += %D%/chart.awk \
	%D%/kernels/binary_search.cl \
	%D%/kernels/bitonic_sort.cl \
	%D%/kernels/black_scholes.cl \
	%D%/kernels/blend.cl \
	%D%/kernels/collatz.cl \
	%D%/kernels/convolution.cl \
	%D%/kernels/five_stages.cl \
	%D%/kernels/hash.cl \
	%D%/kernels/haversine.cl \
	%D%/kernels/histogram_global.cl \
	%D%/kernels/histogram_local.cl \
	%D%/kernels/mandelbrot.cl \
	%D%/kernels/matmul_naive.cl \
	%D%/kernels/matmul_tiled.cl \
	%D%/kernels/matrix_vector.cl \
	%D%/kernels/modular_power.cl \
	%D%/kernels/nbody.cl \
	%D%/kernels/nearest_centre.cl \
	%D%/kernels/resize.cl \
	%D%/kernels/scan.cl \
	%D%/kernels/sobel.cl \
	%D%/kernels/sparse_product.cl \
	%D%/kernels/stencil.cl \
	%D%/kernels/strided_dot.cl \
	%D%/kernels/transpose.cl \
	%D%/kernels/tree_sum.cl \
	%D%/kernels/vector_add.cl

.PHONY: bench bench-cuda bench-kernels bench-pipelines
# One after another, whatever -j says.
bench:
	@for part in kernels pipelines library auto; do \
		$(MAKE) $(AM_MAKEFLAGS) --no-print-directory bench-$$part || exit; \
	done

EXTRA_PROGRAMS += %D%/pipelines
CLEANFILES += %D%/pipelines
%C%_pipelines_SOURCES = %D%/chains.c %D%/chains.h %D%/pipelines.c %D%/support.c %D%/workloads.c
%C%_pipelines_CPPFLAGS = $(test_cpp_flags)
%C%_pipelines_LDFLAGS = $(test_link_flags)
%C%_pipelines_LDADD = libweft.la -lm
bench-pipelines: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/pipelines
	@%D%/pipelines '$(ROUNDS)'

bench_shared_sources = \
	%D%/data.c \
	%D%/runtime.c %D%/runtime.h \
	%D%/support.c %D%/support.h \
	%D%/workloads.c %D%/workloads.h
bench_race_sources = $(bench_shared_sources) \
	%D%/chains.c \
	%D%/children.c %D%/contenders.h \
	%D%/launches.c \
	%D%/table.c %D%/table.h \
	%D%/weft.c

# It finds its kernels from the working folder, so that it can be carried to a machine with a GPU.
EXTRA_PROGRAMS += %D%/cuda/bench
CLEANFILES += %D%/cuda/bench
EXTRA_DIST += \
	%D%/cuda/black_scholes.cu \
	%D%/cuda/convolution.cu \
	%D%/cuda/mandelbrot.cu \
	%D%/cuda/matmul_tiled.cu \
	%D%/cuda/nbody.cu \
	%D%/cuda/tree_sum.cu \
	%D%/cuda/vector_add.cu
%C%_cuda_bench_SOURCES = $(bench_race_sources) %D%/cuda/driver.c %D%/cuda/main.c
%C%_cuda_bench_CPPFLAGS = $(AM_CPPFLAGS) -DTEST_SOURCE_DIR='"."'
%C%_cuda_bench_LDFLAGS = $(test_link_flags)
%C%_cuda_bench_LDADD = libweft.la -lm
bench-cuda: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/cuda/bench
	@cd '$(srcdir)' && WEFT_NVRTC="$${WEFT_NVRTC:-$(CUDA_HOME)/lib64/libnvrtc.so}" \
	'$(abs_builddir)/%D%/cuda/bench' '$(ROUNDS)' '$(FILTER)'

if HAVE_OPENCL
EXTRA_PROGRAMS += %D%/bench %D%/once
CLEANFILES += %D%/bench %D%/once
%C%_bench_SOURCES = $(bench_race_sources) \
	%D%/contenders.c %D%/everyday.c %D%/main.c %D%/opencl.c %D%/processes.c
%C%_bench_CPPFLAGS = $(test_cpp_flags) $(OPENCL_CFLAGS)
%C%_bench_LDFLAGS = $(test_link_flags)
%C%_bench_LDADD = libweft.la $(OPENCL_LIBS) -lm

%C%_once_SOURCES = $(bench_shared_sources) %D%/once.c %D%/opencl.c
%C%_once_CPPFLAGS = $(%C%_bench_CPPFLAGS)
%C%_once_LDADD = $(OPENCL_LIBS) -lm

# The weft program in the build tree is a script that starts the real one, which is what to time.
bench-kernels: all
	@$(MAKE) $(AM_MAKEFLAGS) %D%/bench %D%/once
	@LD_LIBRARY_PATH='$(abs_builddir)/.libs'$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH} \
	WEFT_CACHE_DIR='$(abs_builddir)/test-cache' \
	%D%/bench '$(abs_builddir)/api/.libs/weft' '$(ROUNDS)' '$(FILTER)'
else
bench-kernels:
	@echo 'The benchmark needs the OpenCL loader: run ./dev setup, then configure again.' >&2; exit 1
endif
