check_PROGRAMS += %D%/formats
TESTS += %D%/formats

# For Windows, these are part of tests/windows/commands.
if !WINDOWS
check_PROGRAMS += %D%/program
TESTS += %D%/program
endif

%C%_formats_SOURCES = \
	%D%/arrays.c %D%/csv.c %D%/decoding.c %D%/decoding.h %D%/npy.c %D%/png.c
%C%_formats_CPPFLAGS = $(test_cpp_flags) $(PNG_CFLAGS)
%C%_formats_LDFLAGS = $(test_link_flags)
%C%_formats_LDADD = libweft-api.la $(CRITERION_LIBS)

%C%_program_SOURCES = %D%/commands.c %D%/library.c %D%/pipelines.c %D%/run.c %D%/shell.c %D%/shell.h
if HAVE_LLVM
%C%_program_SOURCES += %D%/run_cpu.c
cli_test_device = cpu
else
cli_test_device = reference
endif
%C%_program_CPPFLAGS = $(test_cpp_flags) $(JANSSON_CFLAGS) -DTEST_DEVICE='"$(cli_test_device)"'
%C%_program_LDFLAGS = $(test_link_flags)
%C%_program_LDADD = $(JANSSON_LIBS) $(CRITERION_LIBS)

EXTRA_DIST += %D%/kernels.cl %D%/steps.cl \
	%D%/data/big_endian.npy %D%/data/bool.npy %D%/data/complex.npy \
	%D%/data/empty.npy %D%/data/float16.npy %D%/data/float32.npy \
	%D%/data/float64.npy %D%/data/fortran.npy %D%/data/generate.py \
	%D%/data/grey.png %D%/data/grey16.png %D%/data/grey2bit.png \
	%D%/data/grey_alpha.png %D%/data/int64.npy %D%/data/interlaced.png \
	%D%/data/objects.npy %D%/data/palette.png %D%/data/records.npy \
	%D%/data/rgb.png %D%/data/scalar.npy %D%/data/text.npy \
	%D%/data/version2.npy %D%/data/version3.npy
