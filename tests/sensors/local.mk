# The mock has a folder of its own, since that is searched for plugins.
check_LTLIBRARIES += %D%/mock/mock.la %D%/nvml.la
%C%_mock_mock_la_SOURCES = %D%/mock/mock.c %D%/mock/mock.h
%C%_mock_mock_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_nvml_la_SOURCES = %D%/nvml.c %D%/nvml.h
%C%_nvml_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)

check_PROGRAMS += %D%/sensors
%C%_sensors_SOURCES = \
	%D%/cpu.c \
	%D%/fixture.c %D%/fixture.h \
	%D%/gpus.c \
	%D%/metrics.c \
	%D%/nvidia.c \
	%D%/samples.c \
	%D%/toolkit.c \
	plugins/cpu/cgroup.c plugins/cpu/sensors.c runtime/core/presence.c \
	tests/cli/shell.c tests/cli/shell.h
%C%_sensors_CPPFLAGS = $(test_cpp_flags) $(cuda_test_flags) $(JANSSON_CFLAGS) \
	-DTEST_DEVICE='"$(cli_test_device)"'
%C%_sensors_LDFLAGS = $(test_link_flags)
%C%_sensors_LDADD = plugins/common/libgpu.la libweft-api.la libweft.la $(CRITERION_LIBS)

TESTS += %D%/sensors
if HAVE_DAEMON
TESTS += %D%/scrape.sh
endif
EXTRA_DIST += %D%/alerts.yml %D%/scrape.sh
