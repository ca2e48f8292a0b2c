# Leave out a GPU variant, or everything but the runtime.
%bcond_without cuda
%ifarch x86_64
%bcond_without rocm
%else
# Neither Fedora nor AMD builds the HIP runtime for another architecture.
%bcond_with rocm
%endif
%if 0%{?amzn} || (0%{?rhel} && 0%{?rhel} <= 10)
# The compiler needs Python 3.11 and Cython 3.1. EL10 has Cython 3.0, the others an older Python.
%bcond_without runtime_only
%else
%bcond_with runtime_only
%endif
# Back ends for programs that use the bundled TVM directly.
%bcond_with opencl
%bcond_with blas
# Generate host code with LLVM instead of through C.
%bcond_with llvm
%bcond_with toolchain_clang
%bcond_with bundled_z3
%bcond_with system_tvm_ffi
# The patches that only make the build, the compiler or a launch faster.
%bcond_without speedups

%if %{with toolchain_clang}
%global toolchain clang
%endif

# Only on Fedora is one Python everybody's. Amazon Linux defines fedora too.
%if 0%{?fedora} && ! 0%{?amzn}
%global loader_for_any_python 0
%else
%global loader_for_any_python 1
%endif

# The unity groups are the unit of caching; link-time optimisation would redo them all.
%global _lto_cflags %{nil}

# What upstream's archives bundle.
%global tvm_version 0.25.0~dev0
%global tvm_ffi_version 0.1.11
%global dlpack_version 1.3
%global cutlass_version 4.1.0
%global ck_version 1.2.0
%global hip_headers_version 7.1
%global z3_version 4.15.4

# The toolkit whose headers build the CUDA plug-in. The result works with CUDA 12 and 13.
%if %{undefined cuda_version}
%if 0%{?amzn} || (0%{?rhel} && 0%{?rhel} <= 9)
%global cuda_version 12.9
%else
%if 0%{?fedora}
# NVIDIA's repositories for both Fedora 44 and EL10 have this one.
%global cuda_version 13.3
%else
%global cuda_version 13.0
%endif
%endif
%endif
%global cuda_suffix %{lua: print((rpm.expand("%{cuda_version}"):gsub("%.", "-")))}

# The vendors put the release in each package's name. Those still to come are listed too.
%global cuda_releases_any_glibc 13.2 13.3 13.4 13.5 13.6 13.7 13.8 13.9 13.10 13.11 13.12
%global cuda_releases 12.4 12.5 12.6 12.8 12.9 13.0 13.1 %{cuda_releases_any_glibc}
%if 0%{?fedora} >= 43
# Older headers declare rsqrt differently from glibc 2.42, so that nvcc compiles nothing.
%global nvcc_releases %{cuda_releases_any_glibc}
%else
%global nvcc_releases %{cuda_releases}
%endif
%global rocm_releases 10.0 10.1 10.2 10.3 10.4 10.5 10.6 10.7 10.8 10.9

# for_each LIST TEXT repeats TEXT, a line for each release in the macro LIST, in place of X.Y or X-Y.
%define for_each() %{lua:
local list, text = rpm.expand("%*"):match("(%S+) (.*)")
local lines = {}
for release in rpm.expand("%{" .. list .. "}"):gmatch("%S+") do
  lines[#lines + 1] = text:gsub("X%.Y", release):gsub("X%-Y", (release:gsub("%.", "-")))
end
print(table.concat(lines, string.char(10)))}
# any_of LIST TEXT joins them with "or" instead.
%define any_of() %{lua: print((rpm.expand("%{for_each %*}"):gsub(string.char(10), " or ")))}

%global any_cudart (libcudart.so.13()(64bit) or libcudart.so.12()(64bit))
%global any_hip_runtime (libamdhip64.so.7()(64bit) or libamdhip64.so.6()(64bit))
# It keeps its name through CUDA 13, and its version is the release's.
%global cuda_marker cuda-toolkit-13-config-common

# Private libraries satisfy no other package; exact Requires tie ours together instead.
%global __provides_exclude_from ^%{_libdir}/(tilelang|python[^/]+)/.*\\.so[.0-9]*$
%global __provides_exclude \\.debug\\(\\)
%global __requires_exclude ^lib(tilelang_(core|tvm|compiler)|tvm_ffi_testing)\\.so

Name:           tilelang
Version:        0.1.16
Release:        3%{?dist}
Summary:        Compiler for a tile-level language for GPU kernels
# MIT: TileLang, half.hpp, compiler-rt's builtin_fp16.h, and z3 when bundled
# Apache-2.0: TVM, and the parts of TileLang that derive from it
License:        MIT AND Apache-2.0
URL:            https://github.com/tile-ai/tilelang

# Upstream's archive holds proprietary files, so each source is the allow-listed part of one
# tree. `tlpkg sources` makes them from sources.toml, which Source0 includes.
Source0:        tilelang-packaging.tar.zst
Source1:        tilelang-%{version}-tilelang.tar.zst
Source2:        tilelang-%{version}-tvm.tar.zst
Source3:        tilelang-%{version}-tvm-ffi.tar.zst
Source4:        tilelang-%{version}-dlpack.tar.zst
Source5:        tilelang-%{version}-hip-headers.tar.zst
Source6:        tilelang-%{version}-cutlass.tar.zst
Source7:        tilelang-0.1.13-composable-kernel.tar.zst
Source8:        z3_solver-4.15.4.0-z3.tar.zst

# Each patch's header gives its reason and upstream status.
# patches/tilelang
Patch1001:      0001-Let-a-parent-project-read-the-source-lists.patch
Patch1002:      0002-Build-the-compiler-without-vendor-headers.patch
Patch1003:      0003-Report-a-missing-libcudart-instead-of-aborting.patch
Patch1004:      0004-Reach-TVM-s-headers-through-the-include-path.patch
Patch1005:      0005-Allow-sources-to-be-compiled-together.patch
Patch1006:      0006-Give-two-pairs-of-different-classes-different-names.patch
Patch1007:      0007-Use-the-libraries-and-headers-that-the-packages-inst.patch
Patch1008:      0008-Evaluate-quoted-annotations-without-typing-s-interna.patch
Patch1009:      0009-Make-torch-optional.patch
Patch1010:      0010-Keep-each-build-s-cached-kernels-apart.patch
Patch1011:      0011-Do-without-rocWMMA-where-it-is-not-installed.patch
Patch1012:      0012-Export-kernels-for-the-C-target.patch
Patch1013:      0013-Find-the-HIP-runtime-under-ROCM_PATH-and-opt-rocm.patch
Patch1014:      0014-Compile-with-a-toolkit-and-a-host-compiler-that-work.patch
Patch1015:      0015-Allocate-out_idx-outputs-in-the-caller-when-the-host.patch
Patch1016:      0016-Leave-the-environment-of-child-processes-alone.patch
Patch1017:      0017-Run-kernels-though-the-cache-is-read-only-full-or-da.patch
Patch1018:      0018-Work-in-any-locale-and-on-noexec-mounts-and-leave-no.patch
Patch1019:      0080-Refuse-arguments-that-a-kernel-s-integers-cannot-hol.patch
Patch1020:      0081-Export-kernels-reproducibly-with-their-signatures.patch
Patch1021:      0082-Lay-out-shared-buffers-of-one-name-in-the-program-s-.patch
Patch1022:      0083-Give-annotations-the-variables-that-only-they-name.patch
# patches/tilelang: speed-ups
Patch1100:      0100-Keep-nvcc-out-of-headers-that-a-kernel-does-not-use.patch
Patch1101:      0101-Do-not-collect-garbage-during-the-import.patch
Patch1102:      0102-Invert-a-fragment-once-for-all-the-candidates-that-a.patch
Patch1103:      0103-Answer-simple-questions-about-indices-with-plain-int.patch
# patches/tvm
Patch2001:      0001-Let-a-parent-project-read-TVM-s-source-lists.patch
Patch2002:      0002-Drop-TOPI-s-unused-using-directives.patch
Patch2003:      0003-Load-the-installed-libraries-and-GPU-plug-ins-by-exa.patch
Patch2004:      0004-Create-real-streams-on-ROCm.patch
Patch2005:      0005-Clear-a-CUDA-error-once-it-has-been-reported.patch
Patch2006:      0006-Give-newer-z3-the-same-budget-of-work.patch
Patch2007:      0007-Share-no-temporary-folder-between-users.patch
Patch2008:      0008-Tell-TVM-s-own-workers-where-TVM-is.patch
Patch2009:      0009-Build-and-load-host-code-in-ordinary-surroundings.patch
# patches/tvm: speed-ups
Patch2100:      0100-Set-the-device-once-per-launch.patch
Patch2101:      0101-Keep-registration-and-logging-out-of-line.patch
Patch2102:      0102-Try-a-few-points-before-asking-z3-for-a-proof.patch
Patch2103:      0103-Embed-device-code-as-a-string.patch
# patches/tvm-ffi
Patch3001:      0001-Find-the-library-and-headers-where-the-system-keeps-.patch
Patch3002:      0002-Build-for-the-stable-ABI-of-Python-3.10.patch
Patch3003:      0003-Drop-the-shebang-of-a-module-that-is-not-executable.patch
Patch3004:      0004-Run-no-compiler-during-the-import.patch
Patch3005:      0005-Write-and-read-JSON-numbers-with-a-point-in-every-lo.patch
# patches/tvm-ffi: speed-ups
Patch3100:      0100-Allow-forced-inlining-to-be-turned-off.patch
Patch3101:      0101-Compile-registration-and-error-paths-once.patch
Patch3102:      0102-Fetch-the-global-functions-names-in-one-call.patch
Patch3103:      0103-Compile-libbacktrace-through-the-compiler-launcher.patch
# patches/cutlass: speed-ups
Patch4100:      0100-Let-device-code-do-without-the-host-s-standard-libra.patch

ExclusiveArch:  x86_64 aarch64

BuildRequires:  cmake >= 3.26
BuildRequires:  ninja-build
# libbacktrace builds with make.
BuildRequires:  make
%if %{with toolchain_clang}
BuildRequires:  clang
%else
BuildRequires:  gcc-c++
%if 0%{?rhel} == 8
# EL8's GCC 8 lacks parts of C++17.
BuildRequires:  gcc-toolset-14-gcc-c++
BuildRequires:  gcc-toolset-14-gcc-plugin-annobin
%endif
%endif
%if %{with cuda}
# Headers only, for the plug-in.
BuildRequires:  cuda-cudart-devel-%{cuda_suffix}
BuildRequires:  cuda-crt-%{cuda_suffix}
%endif
%if %{with opencl}
BuildRequires:  ocl-icd-devel
BuildRequires:  opencl-headers
%endif
%if %{with blas}
BuildRequires:  openblas-devel
%endif
%if %{with system_tvm_ffi}
BuildRequires:  tvm-ffi-devel >= %{tvm_ffi_version}
%endif
%if %{without runtime_only}
BuildRequires:  python3-devel
BuildRequires:  python3dist(cython) >= 3.1
BuildRequires:  python3dist(pyproject-metadata) >= 0.9
%if %{without bundled_z3}
BuildRequires:  z3-devel >= 4.13
%endif
%if %{with llvm}
BuildRequires:  llvm-devel
%endif
# For the tests, which compile kernels.
BuildRequires:  gcc-c++
BuildRequires:  python3dist(cloudpickle)
BuildRequires:  python3dist(numpy)
BuildRequires:  python3dist(psutil)
BuildRequires:  python3dist(pytest)
BuildRequires:  python3dist(tqdm)
BuildRequires:  python3dist(typing-extensions)
%if %{with system_tvm_ffi}
BuildRequires:  python3dist(apache-tvm-ffi)
%endif
%endif

Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}
# TileLang's fork changes the IR, so Apache TVM cannot stand in for it.
Provides:       bundled(tvm) = %{tvm_version}
# One header, MIT, which generated CPU kernels include.
Provides:       bundled(half) = 2.2.1
%if %{with bundled_z3}
# MIT. For distributions whose own is older than 4.13.
Provides:       bundled(z3) = %{z3_version}
%endif

%description
TileLang is a language for writing fast GPU and CPU kernels in terms of tiles.
This package holds its compiler libraries, with the code generators for CUDA,
ROCm and CPUs. Install python3-tilelang to write and compile kernels.

%package runtime
Summary:        Runtime for kernels exported from TileLang
License:        MIT AND Apache-2.0
%if %{without system_tvm_ffi}
Requires:       %{name}-tvm-ffi%{?_isa} = %{version}-%{release}
%endif
# A line for each version of the formats that it reads. Packages of kernels require theirs.
Provides:       tilelang(library-format) = 1
Provides:       tilelang(signature-format) = 1
# The runtime half of TileLang's fork.
Provides:       bundled(tvm) = %{tvm_version}

%description runtime
All that a kernel exported from TileLang needs to load and run. It does not
need Python, the compiler or a GPU library. Kernels for a GPU also need the
CUDA or the ROCm plug-in.

%package runtime-devel
Summary:        Development files for the TileLang runtime
License:        MIT
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}
%if %{with system_tvm_ffi}
Requires:       tvm-ffi-devel >= %{tvm_ffi_version}
%else
Requires:       %{name}-tvm-ffi-devel = %{version}-%{release}
%endif

%description runtime-devel
Headers, a CMake package and a pkg-config file for C and C++ programs that run
kernels exported from TileLang, and RPM macros for packaging those kernels.

%package runtime-rpc
Summary:        Server that runs TileLang kernels for another machine
License:        MIT AND Apache-2.0
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}
# The server half of the RPC code in TileLang's fork.
Provides:       bundled(tvm) = %{tvm_version}

%description runtime-rpc
Lets a machine that has the TileLang compiler run, time and tune kernels on this
one, which needs neither Python nor the compiler. It is not a service, and opens
no port unless told to: the client starts it through a command such as ssh.

%package -n python3-%{name}-runtime
Summary:        Run kernels exported from TileLang in Python
License:        MIT
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}

%description -n python3-%{name}-runtime
A small module that calls kernels exported from TileLang on the tensors of any
library that has DLPack. It needs neither torch nor the compiler.
%if %{loader_for_any_python}
It serves any Python from 3.10: add %{_datadir}/tilelang/python to PYTHONPATH.
%endif

%if %{with cuda}
%package runtime-cuda
Summary:        CUDA plug-in for the TileLang runtime
License:        MIT AND Apache-2.0 AND Apache-2.0 WITH LLVM-exception
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}
# Opened at run time. The driver is not declared, as containers inject it.
# Of several names dnf takes the first, which is the oldest release, but of several versions the
# last. So both branches are the same: the condition only has dnf settle the marker's version
# first, and that suggests the newest runtime. Where there is no marker, any runtime will do.
Requires:       (%{any_cudart} if %{cuda_marker} else %{any_cudart})
Suggests:       %{cuda_marker}
%{for_each cuda_releases Suggests: (cuda-cudart-X-Y if (%{cuda_marker} >= X.Y with %{cuda_marker} < X.Y.9999))}
Supplements:    (%{name}-runtime and %{any_cudart})
# One header, Apache-2.0 WITH LLVM-exception, that TVM adapted; its version is not recorded.
Provides:       bundled(nvbench)

%description runtime-cuda
Lets the TileLang runtime load and launch kernels on NVIDIA GPUs, with CUDA 12
or 13. It can be installed together with the ROCm plug-in.
%endif

%if %{with rocm}
%package runtime-rocm
Summary:        ROCm plug-in for the TileLang runtime
License:        MIT AND Apache-2.0
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}
# Opened at run time.
# As for CUDA: from ROCm 10, amdrocm-runtime is the name that leads dnf to the newest release.
Requires:       (%{any_hip_runtime} if amdrocm-runtime else %{any_hip_runtime})
# The distribution's own comes before AMD's.
Suggests:       rocm-hip
Supplements:    (%{name}-runtime and %{any_hip_runtime})
# MIT. Built against, so that the plug-in builds where there is no ROCm.
Provides:       bundled(hip-headers) = %{hip_headers_version}

%description runtime-rocm
Lets the TileLang runtime load and launch kernels on AMD GPUs, with ROCm 6, 7
or 10. It can be installed together with the CUDA plug-in.
%endif

%if %{with opencl}
%package runtime-opencl
Summary:        OpenCL plug-in for the TileLang runtime
License:        MIT AND Apache-2.0
Requires:       %{name}-runtime%{?_isa} = %{version}-%{release}

%description runtime-opencl
Lets the TileLang runtime load and launch OpenCL kernels, which the bundled TVM
can generate but the TileLang language cannot. Any OpenCL driver will do.
%endif

%if %{without system_tvm_ffi}
%package tvm-ffi
Summary:        Calling convention that TileLang kernels use
License:        Apache-2.0 AND BSD-3-Clause
# Apache-2.0. Fedora has no package of it.
Provides:       bundled(tvm-ffi) = %{tvm_ffi_version}
# BSD-3-Clause. It makes no releases, and tvm-ffi links it statically.
Provides:       bundled(libbacktrace)

%description tvm-ffi
Apache TVM FFI is the binary interface through which TileLang kernels take
arguments and report errors.

%package tvm-ffi-devel
Summary:        Headers for the calling convention that TileLang kernels use
License:        Apache-2.0
BuildArch:      noarch
Requires:       %{name}-tvm-ffi = %{version}-%{release}
# Apache-2.0. tvm-ffi's headers need this version's exchange API.
Provides:       bundled(dlpack) = %{dlpack_version}

%description tvm-ffi-devel
The C and C++ headers of Apache TVM FFI and DLPack, which kernels and the
programs that call them are compiled against.
%endif

%if %{without runtime_only}
%package devel
Summary:        Development files for the TileLang compiler
Requires:       %{name}%{?_isa} = %{version}-%{release}
Requires:       %{name}-runtime-devel%{?_isa} = %{version}-%{release}

%description devel
Headers and CMake targets for writing TileLang compiler passes in C++.

%if %{with cuda}
%package cuda
Summary:        Compile TileLang kernels for NVIDIA GPUs
# BSD-3-Clause: CUTLASS. Apache-2.0: three templates that come from NVIDIA's projects.
License:        MIT AND Apache-2.0 AND BSD-3-Clause
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Requires:       %{name}-runtime-cuda = %{version}-%{release}
# The plug-in brings a CUDA runtime. Waiting for it lets dnf take the same release's nvcc.
Requires:       ((%{any_of nvcc_releases cuda-nvcc-X-Y}) if %{any_cudart})
%{for_each nvcc_releases Suggests: (cuda-nvcc-X-Y if cuda-cudart-X-Y)}
%{for_each nvcc_releases Requires: (cuda-cudart-devel-X-Y if cuda-nvcc-X-Y)}
# For compiling with NVRTC, and for kernels that draw random numbers.
%{for_each nvcc_releases Recommends: (cuda-nvrtc-devel-X-Y if cuda-nvcc-X-Y)}
%{for_each nvcc_releases Recommends: (libcurand-devel-X-Y if cuda-nvcc-X-Y)}
%if 0%{?fedora} >= 44
# nvcc refuses Fedora's default GCC; the JIT finds this one by itself.
Requires:       gcc15-c++
%endif
Recommends:     python3-%{name} = %{version}-%{release}
# Fedora has no package of it, and the templates use this version's internals.
Provides:       bundled(cutlass) = %{cutlass_version}

%description cuda
The templates and CUTLASS headers that TileLang needs to compile CUDA kernels.
%endif

%if %{with rocm}
%package rocm
Summary:        Compile TileLang kernels for AMD GPUs
License:        MIT
BuildArch:      noarch
Requires:       %{name} = %{version}-%{release}
Requires:       %{name}-runtime-rocm = %{version}-%{release}
# The plug-in brings a HIP runtime. Waiting for it lets dnf take the compiler that belongs to it:
# hipcc and hip-devel from Fedora and up to ROCm 7, amdrocm-runtime-devel from ROCm 10.
Requires:       (((hipcc and hip-devel) or %{any_of rocm_releases amdrocm-runtime-develX.Y} or amdrocm-runtime-devel) if %{any_hip_runtime})
Suggests:       ((hipcc and hip-devel) if (rocm-hip or hip-runtime-amd))
%{for_each rocm_releases Suggests: (amdrocm-runtime-develX.Y if amdrocm-runtimeX.Y)}
Recommends:     python3-%{name} = %{version}-%{release}
# MIT. Headers only, in the version that TileLang last shipped.
Provides:       bundled(composable_kernel) = %{ck_version}

%description rocm
The templates and Composable Kernel headers that TileLang needs to compile HIP
kernels.
%endif

%package -n python3-%{name}
Summary:        Write and compile TileLang kernels in Python
Requires:       %{name}%{?_isa} = %{version}-%{release}
%if %{without system_tvm_ffi}
Requires:       python3-%{name}-tvm-ffi%{?_isa} = %{version}-%{release}
%endif
# Every kernel has host code to compile.
Requires:       gcc-c++
# Weak, because Fedora's is built for ROCm and CUDA users bring their own.
Recommends:     python3dist(torch)
# For NumPy arrays of bfloat16 and the smaller types. Not every distribution has it.
Recommends:     python3dist(ml-dtypes)
Provides:       %{name}-python3 = %{version}-%{release}
# The Python half of TileLang's fork.
Provides:       bundled(python3dist(tvm)) = %{tvm_version}

%description -n python3-%{name}
The TileLang language and its just-in-time compiler. On its own it compiles
kernels for the CPU; the CUDA and ROCm packages add GPUs.

%if %{without system_tvm_ffi}
%package -n python3-%{name}-tvm-ffi
Summary:        Python bindings for the calling convention that TileLang kernels use
# BSD-3-Clause: a DLPack converter that comes from PyTorch.
License:        Apache-2.0 AND BSD-3-Clause
# Kernels are compiled against the headers.
Requires:       %{name}-tvm-ffi-devel = %{version}-%{release}

%description -n python3-%{name}-tvm-ffi
The Python package of Apache TVM FFI, through which Python loads TileLang
kernels and passes them tensors.
%endif
%endif

%prep
# No version in the folder's name, so that ccache's entries outlive a release. From 4.20 on, rpm
# defeats this: it puts the version in the name of the folder above.
%setup -q -n tilelang-packaging
mkdir upstream
tar -xf %{SOURCE1} -C upstream
tar -xf %{SOURCE2} -C upstream
tar -xf %{SOURCE3} -C upstream
tar -xf %{SOURCE4} -C upstream
tar -xf %{SOURCE5} -C upstream
tar -xf %{SOURCE6} -C upstream
tar -xf %{SOURCE7} -C upstream
tar -xf %{SOURCE8} -C upstream
pushd upstream/tilelang
%autopatch -p1 -m 1001 -M 1022
%if %{with speedups}
%autopatch -p1 -m 1100 -M 1103
%endif
popd
pushd upstream/tvm
%autopatch -p1 -m 2001 -M 2009
%if %{with speedups}
%autopatch -p1 -m 2100 -M 2103
%endif
popd
pushd upstream/tvm-ffi
%autopatch -p1 -m 3001 -M 3005
%if %{with speedups}
%autopatch -p1 -m 3100 -M 3103
%endif
popd
pushd upstream/cutlass
%if %{with speedups}
%autopatch -p1 -m 4100 -M 4100
%endif
popd

%build
%if 0%{?rhel} == 8 && %{without toolchain_clang}
. /opt/rh/gcc-toolset-14/enable
%endif
# Where CMake sees a Debian system it would leave libraries unexecutable, and so unstripped.
%cmake -G Ninja \
    -DCMAKE_BUILD_TYPE=RelWithDebInfo \
    -DCMAKE_INSTALL_LIBDIR=%{_lib} \
    -DCMAKE_INSTALL_SO_NO_EXE=OFF \
    -DCUDAToolkit_ROOT=/usr/local/cuda-%{cuda_version} \
    -DTILELANG_BUILD_ID=%{version}-%{release}%{!?with_speedups:-without-speedups} \
    -DTILELANG_LOADER_FOR_ANY_PYTHON=%{loader_for_any_python} \
    -DTILELANG_RPM_CUDA_RUNTIME='%{any_cudart}' \
    -DTILELANG_RPM_ROCM_RUNTIME='%{any_hip_runtime}' \
    -DTILELANG_WITH_CUDA=%{with cuda} \
    -DTILELANG_WITH_ROCM=%{with rocm} \
    -DTILELANG_WITH_OPENCL=%{with opencl} \
    -DTILELANG_WITH_BLAS=%{with blas} \
    -DTILELANG_WITH_COMPILER=%{without runtime_only} \
    -DTILELANG_WITH_LLVM=%{with llvm} \
    -DTILELANG_BUNDLED_Z3=%{with bundled_z3} \
    -DTILELANG_SYSTEM_TVM_FFI=%{with system_tvm_ffi}
%cmake_build

%install
for component in $(cat %{_vpath_builddir}/components.txt); do
    rpm/install-component %{_vpath_builddir} "$component" > "$component.files"
done

%check
%ctest

%files runtime -f runtime.files

%files runtime-devel -f runtime-devel.files

%files runtime-rpc -f runtime-rpc.files

%files -n python3-%{name}-runtime -f runtime-python.files

%if %{with cuda}
%files runtime-cuda -f runtime-cuda.files
%endif

%if %{with rocm}
%files runtime-rocm -f runtime-rocm.files
%endif

%if %{with opencl}
%files runtime-opencl -f runtime-opencl.files
%endif

%if %{without system_tvm_ffi}
%files tvm-ffi -f tvm-ffi.files

%files tvm-ffi-devel -f tvm-ffi-devel.files
%endif

%if %{without runtime_only}
%files -f compiler.files

%files devel -f compiler-devel.files

%if %{with cuda}
%files cuda -f jit-cuda.files
%endif

%if %{with rocm}
%files rocm -f jit-rocm.files
%endif

%files -n python3-%{name} -f python.files

%if %{without system_tvm_ffi}
%files -n python3-%{name}-tvm-ffi -f tvm-ffi-python.files
%endif
%endif

%changelog
* Mon Jan 04 2027 tilelang-packaging maintainers <maintainers@tilelang-packaging.example> - 0.1.16-3
- Choose the packages and the CUDA headers by distribution and architecture
- Install one matched CUDA toolkit: the installed one, or the newest that works
- Accept the package names of ROCm 10
- Make torch and ml-dtypes optional
- Add kernel libraries, python3-tilelang-runtime, and macros for packages of kernels
- Add tilelang-runtime-rpc and tilelang-compile --tune
- Add the switches opencl and blas

* Sat Jan 02 2027 tilelang-packaging maintainers <maintainers@tilelang-packaging.example> - 0.1.16-2
- Add tilelang-compile and the CMake function tilelang_add_kernel
- Import, lower and compile faster, from smaller libraries
- Work with no home folder, and leave the environment of child processes alone

* Sat Jan 02 2027 tilelang-packaging maintainers <maintainers@tilelang-packaging.example> - 0.1.16-1
- Package TileLang 0.1.16
