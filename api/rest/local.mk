EXTRA_DIST += %D%/openapi.json

if HAVE_DAEMON
bin_PROGRAMS += api/weftd
api_weftd_SOURCES = \
	%D%/built.h \
	%D%/main.c \
	%D%/service.c %D%/service.h \
	%D%/base/diagnostics.c %D%/base/diagnostics.h \
	%D%/base/fault.c %D%/base/fault.h \
	%D%/base/files.c %D%/base/files.h \
	%D%/base/gate.c %D%/base/gate.h \
	%D%/base/log.c %D%/base/log.h \
	%D%/base/media.c %D%/base/media.h \
	%D%/base/members.h \
	%D%/base/message.c %D%/base/message.h \
	%D%/base/settings.c %D%/base/settings.h \
	%D%/http/exchange.c %D%/http/exchange.h \
	%D%/http/guard.c %D%/http/guard.h \
	%D%/http/listener.c %D%/http/listener.h \
	%D%/http/router.c %D%/http/router.h \
	%D%/http/schema.c %D%/http/schema.h \
	%D%/http/server.c %D%/http/server.h \
	%D%/routes/compiler.c \
	%D%/routes/downloads.c \
	%D%/routes/files.c \
	%D%/routes/hardware.c \
	%D%/routes/items.c \
	%D%/routes/routes.c %D%/routes/routes.h \
	%D%/routes/runs.c \
	%D%/routes/status.c \
	%D%/routes/tasks.c %D%/routes/tasks.h \
	%D%/state/database.c %D%/state/database.h \
	%D%/state/desk.c %D%/state/desk.h \
	%D%/state/events.c %D%/state/events.h \
	%D%/state/history.c %D%/state/history.h \
	%D%/state/inventory.c %D%/state/inventory.h \
	%D%/state/scheduler.c %D%/state/scheduler.h \
	%D%/state/sensors.c %D%/state/sensors.h \
	%D%/state/store.c %D%/state/store.h \
	%D%/state/tokens.c %D%/state/tokens.h \
	%D%/state/worker.c %D%/state/worker.h \
	%D%/worker/hardware.c \
	%D%/worker/job.c \
	%D%/worker/pipelines.c %D%/worker/pipelines.h \
	%D%/worker/plans.c \
	%D%/worker/sources.c \
	%D%/worker/values.c %D%/worker/values.h \
	%D%/worker/workshop.c %D%/worker/workshop.h
nodist_api_weftd_SOURCES = weftd_built.c
api_weftd_CPPFLAGS = $(api_cpp_flags) $(DAEMON_CFLAGS)
api_weftd_LDADD = platform/libdaemon.la platform/libprogram.la libweft-api.la libweft.la \
	$(DAEMON_LIBS)

# The part of the platform layer that only a daemon needs.
noinst_LTLIBRARIES += platform/libdaemon.la
platform_libdaemon_la_SOURCES = \
	platform/daemon.c platform/daemon.h platform/sockets.c platform/sockets.h platform/workers.h
if WINDOWS
platform_libdaemon_la_SOURCES += \
	platform/windows/daemon.c platform/windows/sockets.h platform/windows/workers.c
platform_libdaemon_la_LIBADD = -lbcrypt -lws2_32
else
platform_libdaemon_la_SOURCES += \
	platform/posix/daemon.c platform/posix/daemon_flavour.h platform/posix/sockets.h \
	platform/posix/workers.c
if MACOS
platform_libdaemon_la_SOURCES += platform/posix/daemon_macos.c
else
platform_libdaemon_la_SOURCES += platform/posix/daemon_linux.c
endif
endif

# What built.h declares. It depends on the Makefile for the paths.
CLEANFILES += weftd_built.c weftd
weftd_built.c: %D%/openapi.json Makefile
	$(AM_V_GEN){ echo '#include "api/rest/built.h"' && \
	echo 'const char installed_web_folder[] = "$(pkgdatadir)/web";' && \
	echo 'const char chart_script_path[] = "$(CHART_JS)";' && \
	echo 'const char openapi_text[] =' && \
	$(SED) 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $(srcdir)/%D%/openapi.json && echo ';'; } \
	> $@.tmp && mv $@.tmp $@

# Libtool keeps the real program in .libs, and the link there lets it find the dashboard's sources.
noinst_SCRIPTS = weftd
weftd: api/weftd$(EXEEXT)
	$(AM_V_GEN)rm -f $@ api/.libs/web && $(LN_S) api/weftd$(EXEEXT) $@ && \
	$(LN_S) '$(abs_srcdir)/web' api/.libs/web
endif
