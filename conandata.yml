# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  0.1.16:
    project: tilelang
    file: tilelang-0.1.16.tar.gz
    sha256: d742f040d2bc310b94882cf08981225501acadd166fdccd0c86f308fdfcfbb71
    include:
    - CMakeLists.txt
    - LICENSE
    - README.md
    - THIRDPARTYNOTICES.txt
    - VERSION
    - cmake
    - pyproject.toml
    - src
    - testing/python/arith
    - tilelang
    exclude:
    - src/cuda/stubs/vendor
patches:
  0.1.16:
  - patch_file: patches/tilelang/0001-Let-a-parent-project-read-the-source-lists.patch
    patch_description: Let a parent project read the source lists
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0002-Build-the-compiler-without-vendor-headers.patch
    patch_description: Build the compiler without vendor headers
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0003-Report-a-missing-libcudart-instead-of-aborting.patch
    patch_description: Report a missing libcudart instead of aborting
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0004-Reach-TVM-s-headers-through-the-include-path.patch
    patch_description: Reach TVM's headers through the include path
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0005-Allow-sources-to-be-compiled-together.patch
    patch_description: Allow sources to be compiled together
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0006-Give-two-pairs-of-different-classes-different-names.patch
    patch_description: Give two pairs of different classes different names
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0007-Find-the-compiler-and-the-JIT-s-headers-where-the-sy.patch
    patch_description: Find the compiler and the JIT's headers where the system keeps them
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0008-Do-without-z3-s-Python-package.patch
    patch_description: Do without z3's Python package
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0009-Say-what-to-install-when-torch-is-missing.patch
    patch_description: Say what to install when torch is missing
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0010-Keep-each-build-s-cached-kernels-apart.patch
    patch_description: Keep each build's cached kernels apart
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0011-Do-not-include-rocWMMA.patch
    patch_description: Do not include rocWMMA
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0012-Export-kernels-for-the-C-target.patch
    patch_description: Export kernels for the C target
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0013-Find-the-HIP-runtime-under-ROCM_PATH-and-opt-rocm.patch
    patch_description: Find the HIP runtime under ROCM_PATH and /opt/rocm*
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0014-Give-nvcc-a-host-compiler-that-it-accepts.patch
    patch_description: Give nvcc a host compiler that it accepts
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0015-Allocate-out_idx-outputs-in-the-caller-when-the-host.patch
    patch_description: Allocate out_idx outputs in the caller when the host code is LLVM's
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0016-Keep-nvcc-out-of-headers-that-a-kernel-does-not-use.patch
    patch_description: Keep nvcc out of headers that a kernel does not use
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0017-Do-not-collect-garbage-during-the-import.patch
    patch_description: Do not collect garbage during the import
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0018-Leave-the-environment-of-child-processes-alone.patch
    patch_description: Leave the environment of child processes alone
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0019-Work-without-a-home-folder-that-can-be-written.patch
    patch_description: Work without a home folder that can be written
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0020-Refuse-another-TVM-or-a-tvm-ffi-outside-the-bounds-b.patch
    patch_description: Refuse another TVM, or a tvm-ffi outside the bounds, by name
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0021-Say-what-to-install-when-a-compiler-or-the-templates.patch
    patch_description: Say what to install when a compiler or the templates are missing
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0022-Have-tvm-ffi-build-its-torch-add-on-when-a-kernel-is.patch
    patch_description: Have tvm-ffi build its torch add-on when a kernel is first used
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0023-Invert-a-fragment-once-for-all-the-candidates-that-a.patch
    patch_description: Invert a fragment once for all the candidates that are tried against it
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
requirements:
  0.1.16:
    dlpack: dlpack/1.3@tilelang#aa894bba530df8c28cf4e5bf53a4c0d4
    tvm-ffi: tvm-ffi/0.1.11@tilelang#3bebfb62b2a0e33e2e8846078591e69d
    tvm: tilelang-tvm/0.1.16@tilelang#676ac9b4bacc4dfd830d7fb12665ee9d
    hip-headers: hip-headers/7.1@tilelang#5f3f5d1d600221f4547aa5f33768a0e7
    cutlass: cutlass/4.1.0@tilelang#b5c2fe04610d535e8fc9d9c4946a8499
    composable-kernel: composable-kernel/1.2.0@tilelang#b03c63441b0186f75990b545eab6a15a
    cmake: cmake/4.5.2@tilelang#bf9d47606116170056ea7d83f494577c
    ninja: ninja/1.13.2@tilelang#8bcb1da99c0bcaffc8b741908fa1fc75
    z3: z3/4.15.4@tilelang#3c3a0b777a8a4aa384c60df2b41b510d
    cuda-headers: cuda-headers/13.0@tilelang#3a6d398171df8e24fe9e090d9c2722bf
cmake_inputs:
- CMakeLists.txt
- LICENSE
- cmake
- licenses
- patches
- runtime
- tools
