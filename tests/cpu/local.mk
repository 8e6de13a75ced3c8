check_PROGRAMS += %D%/cpu
TESTS += %D%/cpu
%C%_cpu_SOURCES = \
	%D%/cgroup.c %D%/image.h %D%/loader.c %D%/machine.c %D%/plugin.c %D%/pool.c \
	$(plugins_cpu_cpu_la_SOURCES)
%C%_cpu_CPPFLAGS = $(test_cpp_flags)
%C%_cpu_LDFLAGS = $(test_link_flags)
%C%_cpu_LDADD = $(plugins_cpu_cpu_la_LIBADD) $(CRITERION_LIBS)
EXTRA_%C%_cpu_DEPENDENCIES = $(cpu_test_images)

# The user's flags are left out, because sanitizers and stack protectors add imports.
cpu_test_images = \
	%D%/optimised.image %D%/debug.image %D%/no-plt.image \
	%D%/unknown-import.image %D%/writable.image
$(cpu_test_images): %D%/image.c %D%/image.h plugins/cpu/image.h
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)case $(@F) in \
	optimised.image) flags='-O2';; \
	debug.image) flags='-O0 -g';; \
	no-plt.image) flags='-O2 -fno-plt -ffunction-sections -fdata-sections';; \
	unknown-import.image) flags='-DUNKNOWN_IMPORT';; \
	writable.image) flags='-DWRITABLE_DATA';; \
	esac; \
	$(CC) $(AM_CPPFLAGS) -fPIC -fno-builtin -fno-stack-protector -U_FORTIFY_SOURCE $$flags \
		-c -o $@ $(srcdir)/%D%/image.c
EXTRA_DIST += %D%/image.c
CLEANFILES += $(cpu_test_images)
