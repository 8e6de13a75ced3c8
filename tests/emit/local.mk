check_LTLIBRARIES += %D%/plain_c.la
%C%_plain_c_la_LDFLAGS = $(plugin_link_flags) -rpath $(plugindir)
%C%_plain_c_la_LIBADD = -ldl
