codegendir = $(plugindir)/cpu
codegen_LTLIBRARIES =
