# `make rpm` builds this from the release archive. The names of the dependencies are Fedora's.

# For a system whose rpm lacks systemd's macros.
%{!?_unitdir:%global _unitdir %{_prefix}/lib/systemd/system}
%{!?_sysusersdir:%global _sysusersdir %{_prefix}/lib/sysusers.d}
# Plugins are opened by path, and are not libraries for others to link.
%global __provides_exclude_from ^%{_libdir}/weft/

%global about %{expand:
Weft runs one OpenCL C kernel on whatever a machine has: the CPU's vector units,
CUDA, ROCm, Vulkan or OpenCL.}
# The cpu plugin and its code generator refuse any other build of the library.
%global this_build %{?_isa} = %{version}-%{release}

Name:           weft
Version:        0.1.0
Release:        1%{?dist}
Summary:        Runs OpenCL C kernels on CPUs and GPUs
License:        MIT
Source0:        weft-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc make gawk libtool-ltdl-devel llvm-devel >= 19
BuildRequires:  pkgconfig(jansson) pkgconfig(libmicrohttpd) pkgconfig(libpng) pkgconfig(libxxhash)
BuildRequires:  pkgconfig(OpenCL) pkgconfig(shaderc) pkgconfig(sqlite3)
BuildRequires:  spirv-headers-devel vulkan-headers

Requires:       weft-libs%{this_build}
Recommends:     weft-backend-cpu-llvm

%description %{about}

This is the command line.

%package libs
Summary:        Weft's library, with the reference backend
Recommends:     weft-backend-cpu
%description libs %{about}

%package devel
Summary:        Weft's headers, for applications and for new backends
Requires:       weft-libs%{this_build}
%description devel %{about}

%package daemon
Summary:        Weft's daemon and dashboard
Requires:       weft-backend-cpu%{this_build}
Requires:       /bin/kill
Requires(post): systemd
Requires(preun): systemd
Requires(postun): systemd
%description daemon %{about}

%package doc
Summary:        Weft's manual
BuildArch:      noarch
%description doc %{about}

%package backend-cpu
Summary:        Weft's CPU backend, for kernels that were compiled ahead of time
Requires:       weft-libs%{this_build}
%description backend-cpu %{about}

%package backend-cpu-llvm
Summary:        Lets Weft's CPU backend compile kernels from source
Requires:       weft-backend-cpu%{this_build}
%description backend-cpu-llvm %{about}

%package backend-opencl
Summary:        Weft's OpenCL backend
Requires:       weft-libs%{?_isa} >= %{version}
Requires:       libOpenCL.so.1()(64bit)
%description backend-opencl %{about}

%package backend-vulkan
Summary:        Weft's Vulkan backend
Requires:       weft-libs%{?_isa} >= %{version}
Requires:       libvulkan.so.1()(64bit)
%description backend-vulkan %{about}

%package backend-cuda
Summary:        Weft's CUDA backend, which opens NVIDIA's driver and NVRTC at run time
Requires:       weft-libs%{?_isa} >= %{version}
%description backend-cuda %{about}

%package backend-rocm
Summary:        Weft's ROCm backend, which opens HIP at run time
Requires:       weft-libs%{?_isa} >= %{version}
Suggests:       rocm-hip
%description backend-rocm %{about}

%prep
%autosetup

%build
%global _configure ../configure
mkdir -p build
cd build
%configure --docdir=%{_docdir}/weft LT_SYS_LIBRARY_PATH=%{_libdir} \
    %{?fedora:SHADERC_LIBS=-lshaderc_shared}
%make_build

%install
%make_install -C build
find %{buildroot} -name '*.la' -delete
install -D -m 644 -t %{buildroot}%{_sysconfdir}/weft packaging/systemd/weftd.conf
install -D -m 644 -t %{buildroot}%{_unitdir} packaging/systemd/weftd.service
install -D -m 644 packaging/systemd/weftd.sysusers %{buildroot}%{_sysusersdir}/weftd.conf

%check
WEFT_CACHE_DIR='' build/weft conform --device cpu

%post daemon
systemd-sysusers %{_sysusersdir}/weftd.conf
[ "$1" != 1 ] || systemctl --no-reload preset weftd.service || :

%preun daemon
[ "$1" != 0 ] || systemctl --no-reload disable --now weftd.service || :

%postun daemon
[ "$1" = 0 ] || { systemctl daemon-reload && systemctl try-restart weftd.service; } || :

%files
%{_bindir}/weft
%{_mandir}/man1/*
%{_datadir}/bash-completion/completions/weft

%files libs
%license LICENSE
%{_libdir}/libweft.so.*
%dir %{_libdir}/weft
%{_libdir}/weft/reference.so

%files devel
%{_includedir}/weft
%{_libdir}/libweft.so
%{_libdir}/pkgconfig/*
%{_libdir}/cmake/weft

%files daemon
%{_bindir}/weftd
%{_mandir}/man[58]/*
%{_datadir}/bash-completion/completions/weftd
%{_datadir}/weft
%{_unitdir}/weftd.service
%{_sysusersdir}/weftd.conf
%dir %{_sysconfdir}/weft
%config(noreplace) %{_sysconfdir}/weft/weftd.conf

%files doc
%{_docdir}/weft

%files backend-cpu
%{_libdir}/weft/cpu.so

%files backend-cpu-llvm
%{_libdir}/weft/cpu

%files backend-opencl
%{_libdir}/weft/opencl.so

%files backend-vulkan
%{_libdir}/weft/vulkan.so
%{_libdir}/weft/vulkan

%files backend-cuda
%{_libdir}/weft/cuda.so

%files backend-rocm
%{_libdir}/weft/rocm.so

%changelog
* Fri Dec 25 2026 The Weft authors <weft@example.org> - 0.1.0-1
- The first release.
