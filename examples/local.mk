noinst_PROGRAMS += %D%/devices %D%/norm %D%/vector_add
%C%_devices_LDADD = libweft.la
%C%_devices_LDFLAGS = $(test_link_flags)
%C%_norm_LDADD = libweft.la -lm
%C%_norm_LDFLAGS = $(test_link_flags)
%C%_vector_add_LDADD = libweft.la
%C%_vector_add_LDFLAGS = $(test_link_flags)

# They are installed beside the manual, which links to them. Those in folders of their own are built
# against an installed Weft.
nobase_dist_doc_DATA = %D%/devices.c %D%/norm.c %D%/vector_add.c \
	%D%/ahead/CMakeLists.txt %D%/ahead/Makefile %D%/ahead/meson.build %D%/ahead/meson_options.txt \
	%D%/ahead/fall.c %D%/ahead/kernels.cl %D%/ahead/particle.h \
	%D%/mpi/Makefile %D%/mpi/heat.c \
	%D%/plugin/Makefile %D%/plugin/acme.c \
	%D%/blur.cl %D%/mandelbrot.cl %D%/saxpy.cl %D%/vector_add.cl \
	%D%/chain.json %D%/stages.cl %D%/heat.json %D%/heat.cl %D%/network.json \
	%D%/sharpen.json %D%/sharpen.cl %D%/spectrum.json %D%/spectrum.cl

# What clang-tidy needs for those.
%D%/mpi/heat.c.tidy: DEFS += $$($(PKG_CONFIG) --cflags mpi-c)
%D%/ahead/fall.c.tidy packaging/tests/explain.c.tidy: DEFS += -I%D%/ahead
%D%/ahead/fall.c.tidy packaging/tests/explain.c.tidy: %D%/ahead/kernels.h
%D%/ahead/kernels.h: %D%/ahead/kernels.cl %D%/ahead/particle.h | all
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ./weft compile $< -o $(@:.h=) --target source --quiet
CLEANFILES += %D%/ahead/kernels.c %D%/ahead/kernels.h
