# Sensors. The cpu plugin links only the first of these.
noinst_LTLIBRARIES += %D%/libfindings.la %D%/libgpu.la
%C%_libfindings_la_SOURCES = %D%/finding.c %D%/finding.h
%C%_libgpu_la_SOURCES = \
	%D%/clash.h \
	%D%/gpu.c %D%/gpu.h \
	%D%/nvidia.c %D%/nvml.def %D%/nvml.h \
	%D%/sources.h
%C%_libgpu_la_LIBADD = %D%/libfindings.la
if LINUX
%C%_libfindings_la_SOURCES += %D%/files.c %D%/files.h
%C%_libgpu_la_SOURCES += \
	%D%/amd.c %D%/clash.c %D%/intel.c %D%/linux.c %D%/linux.h %D%/processes.c
else
%C%_libgpu_la_SOURCES += %D%/portable.c
endif

# What the cuda and rocm plugins share.
noinst_LTLIBRARIES += %D%/libmirror.la
%C%_libmirror_la_SOURCES = \
	%D%/mirror/api.c %D%/mirror/api.def %D%/mirror/api.h \
	%D%/mirror/device.c %D%/mirror/device.h \
	%D%/mirror/driver.c \
	%D%/mirror/kernel.c \
	%D%/mirror/memory.c \
	%D%/mirror/program.c %D%/mirror/program.h \
	%D%/mirror/queue.c
%C%_libmirror_la_LIBADD = %D%/libgpu.la
