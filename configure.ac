AC_PREREQ([2.69])
AC_INIT([Weft], [0.1.0], [], [weft])
AC_CONFIG_SRCDIR([runtime/include/weft/weft.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-pax -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host_os], [mingw*], [system=windows], [darwin*], [system=macos], [system=linux])
AM_CONDITIONAL([WINDOWS], [test $system = windows])
AM_CONDITIONAL([MACOS], [test $system = macos])
AM_CONDITIONAL([LINUX], [test $system = linux])

AC_PROG_CC
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_PROG_AR
AC_PROG_LN_S
# For Windows, libtool would examine every library at each link, and start Wine to translate paths.
AS_IF([test $system = windows], [: "${lt_cv_deplibs_check_method=pass_all}"])
AS_IF([test "$cross_compiling" = yes], [: "${lt_cv_to_host_file_cmd=func_convert_file_noop}"])
LT_INIT([disable-static dlopen win32-dll])

# A cross build takes nothing from this machine's own folders: only from those that it is given.
AS_IF([test "$cross_compiling" = yes && test -z "$PKG_CONFIG$PKG_CONFIG_LIBDIR"],
      [export PKG_CONFIG_LIBDIR="/usr/$host_alias/lib/pkgconfig"])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WEFT_CFLAGS="-Werror"])
AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
      [WEFT_CFLAGS="$WEFT_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"])
AM_CONDITIONAL([SANITIZERS], [test "$enable_sanitizers" = yes])
AC_SUBST([WEFT_CFLAGS])

# Programs for Windows get the stack that they have elsewhere, in place of a quarter of it.
AS_IF([test $system = windows], [LDFLAGS="-Wl,--stack,8388608 $LDFLAGS"])
AS_IF([test $system = windows],
      [AC_CHECK_DECL([PTHREAD_MUTEX_INITIALIZER], [],
                     [AC_MSG_ERROR([MinGW's POSIX threads are needed])], [[#include <pthread.h>]])],
      [AC_SEARCH_LIBS([dlopen], [dl])
       AC_CHECK_LIB([ltdl], [lt_dlopenadvise], [AC_SUBST([LTDL_LIBS], [-lltdl])],
                    [AC_MSG_ERROR([libltdl is needed (Debian: libltdl-dev)])])])
PKG_CHECK_MODULES([XXHASH], [libxxhash])
PKG_CHECK_MODULES([JANSSON], [jansson])
# Its inline functions would fail -Wshadow.
JANSSON_CFLAGS=$(AS_ECHO([" $JANSSON_CFLAGS"]) | sed 's/ -I/ -isystem /g')
PKG_CHECK_MODULES([PNG], [libpng])

AC_ARG_VAR([LLVM_CONFIG], [llvm-config of LLVM 19 or newer, for the cpu plugin's code generator])
AS_IF([test "$cross_compiling" != yes],
      [AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-19 llvm-config-20 llvm-config-21 llvm-config])])
llvm_major=$("$LLVM_CONFIG" --version 2>/dev/null | cut -d. -f1)
AS_IF([test "${llvm_major:-0}" -ge 19],
      [codegen="yes, with LLVM $llvm_major"
       AC_SUBST([LLVM_CPPFLAGS], ["-isystem $("$LLVM_CONFIG" --includedir)"])
       AC_SUBST([LLVM_LIBS], ["$("$LLVM_CONFIG" --ldflags) $("$LLVM_CONFIG" --libs)"])],
      [test "$cross_compiling" = yes],
      [codegen="no: LLVM_CONFIG names no LLVM 19 or newer for $host"],
      [codegen="no: LLVM 19 or newer was not found (Debian: llvm-19-dev)"])
AM_CONDITIONAL([HAVE_LLVM], [test "${llvm_major:-0}" -ge 19])

# Debian's shared shaderc has undefined symbols, and its "combined" archive needs those of glslang
# and SPIRV-Tools. They are one argument, because libtool would take the group apart.
AC_ARG_VAR([SHADERC_LIBS], [linker flags for shaderc, for the vulkan plugin])
AS_IF([test -n "$SHADERC_LIBS"], [],
      [test $system != linux],
      [SHADERC_LIBS=$($PKG_CONFIG --libs shaderc 2>/dev/null || echo -lshaderc_shared)],
      [SHADERC_LIBS=-Wl,--start-group,-lshaderc_combined,-lglslang,-lMachineIndependent
       SHADERC_LIBS=$SHADERC_LIBS,-lGenericCodeGen,-lOSDependent,-lOGLCompiler,-lHLSL,-lSPIRV
       SHADERC_LIBS=$SHADERC_LIBS,-lSPIRV-Tools-opt,-lSPIRV-Tools,-lstdc++,-lm,--end-group])
AC_MSG_CHECKING([for Vulkan's headers and shaderc])
saved_libs=$LIBS
LIBS="$SHADERC_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <shaderc/shaderc.h>
                                  #include <spirv/unified1/spirv.h>
                                  #include <vulkan/vulkan_core.h>]],
                                [[return VK_API_VERSION_1_3 && !shaderc_compiler_initialize();]])],
               [vulkan=yes],
               [vulkan="no: Vulkan's headers or shaderc were not found (Debian: libvulkan-dev"
                vulkan="$vulkan libshaderc-dev glslang-dev spirv-tools spirv-headers)"])
LIBS=$saved_libs
AC_MSG_RESULT([${vulkan%%:*}])
AM_CONDITIONAL([HAVE_VULKAN], [test "$vulkan" = yes])

AC_ARG_WITH([criterion], [AS_HELP_STRING([--without-criterion], [run tests with tests/runner])])
AS_IF([test "$with_criterion" != no],
      [PKG_CHECK_MODULES([SYSTEM_CRITERION], [criterion], [with_criterion=yes], [with_criterion=no])])
AS_IF([test "$with_criterion" = yes], [tests="yes, with Criterion"], [tests="yes, with tests/runner"])
AM_CONDITIONAL([HAVE_CRITERION], [test "$with_criterion" = yes])

PKG_CHECK_EXISTS([OpenCL], [opencl_package=OpenCL], [opencl_package=OpenCL-Headers])
PKG_CHECK_MODULES([OPENCL], [$opencl_package], [opencl=yes],
                  [opencl="no: OpenCL's headers were not found (Debian: ocl-icd-opencl-dev)"])
AS_IF([test "$opencl" != yes || test -n "$OPENCL_LIBS"], [benchmark=$opencl],
      [benchmark="no: the OpenCL loader was not found"])
AM_CONDITIONAL([HAVE_OPENCL], [test "$opencl" = yes])

AS_CASE([$host_os], [darwin*], [metal=yes], [metal="no: Metal is part of macOS, and this is $host_os"])
AM_CONDITIONAL([HAVE_METAL], [test "$metal" = yes])
AS_IF([test $system = windows], [directcompute=yes],
      [directcompute="no: Direct3D is part of Windows, and this is $host_os"])

PKG_CHECK_MODULES([DAEMON], [libmicrohttpd sqlite3], [daemon=yes],
                  [daemon="no: libmicrohttpd or SQLite was not found (Debian: libmicrohttpd-dev"
                   daemon="$daemon libsqlite3-dev)"])
AM_CONDITIONAL([HAVE_DAEMON], [test "$daemon" = yes])

AC_ARG_VAR([CHART_JS], [Chart.js 3 as one script, for the dashboard])
: "${CHART_JS:=/usr/share/javascript/chart.js/chart.min.js}"
AS_IF([test -f "$CHART_JS"], [charts="yes, from $CHART_JS"],
      [charts="no: $CHART_JS was not found (Debian: libjs-chart.js)"])

# The library's peers in `make bench`.
PKG_CHECK_MODULES([OPENBLAS], [openblas], [openblas=yes], [openblas=no])
AM_CONDITIONAL([HAVE_OPENBLAS], [test "$openblas" = yes])
PKG_CHECK_MODULES([FFTW], [fftw3f], [fftw=yes], [fftw=no])
AM_CONDITIONAL([HAVE_FFTW], [test "$fftw" = yes])

AC_ARG_VAR([CUDA_HOME], [a CUDA toolkit to test the cuda plugin against (/usr/local/cuda)])
: "${CUDA_HOME:=/usr/local/cuda}"
AS_IF([test $system != linux], [cuda=yes],
      [test -f "$CUDA_HOME/include/nvrtc.h"], [cuda="yes, tested against $CUDA_HOME"],
      [cuda="yes, with no toolkit in $CUDA_HOME to test it against"])

AC_ARG_VAR([ROCM_PATH], [a ROCm to test the rocm plugin against (/opt/rocm, or else /usr)])
AS_IF([test -d /opt/rocm], [: "${ROCM_PATH:=/opt/rocm}"], [: "${ROCM_PATH:=/usr}"])
AS_IF([test $system != linux], [rocm=yes],
      [test -f "$ROCM_PATH/include/hip/hiprtc.h"], [rocm="yes, tested against $ROCM_PATH"],
      [rocm="yes, with no HIP in $ROCM_PATH to test it against"])

m4_include([runtime/pkgconfig.m4])
WEFT_PKGCONFIG_FOLDERS
AC_CONFIG_FILES([Makefile runtime/weft.pc])
AC_OUTPUT

AS_ECHO(["
Weft $PACKAGE_VERSION will install to $prefix and build:

  libweft, weft         yes
  weftd                 $daemon
  dashboard's charts    $charts
  reference plugin      yes
  cpu plugin            yes
  cpu code generator    $codegen
  opencl plugin         $opencl
  cuda plugin           $cuda
  rocm plugin           $rocm
  vulkan plugin         $vulkan
  directcompute plugin  $directcompute
  metal plugin          $metal
  tests                 $tests
  benchmark             $benchmark
"])
