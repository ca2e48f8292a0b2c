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
  - patch_file: patches/tilelang/0007-Use-the-libraries-and-headers-that-the-packages-inst.patch
    patch_description: Use the libraries and headers that the packages install
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0008-Evaluate-quoted-annotations-without-typing-s-interna.patch
    patch_description: Evaluate quoted annotations without typing's internals
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0009-Make-torch-optional.patch
    patch_description: Make torch optional
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0010-Keep-each-build-s-cached-kernels-apart.patch
    patch_description: Keep each build's cached kernels apart
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0011-Do-without-rocWMMA-where-it-is-not-installed.patch
    patch_description: Do without rocWMMA where it is not installed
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
  - patch_file: patches/tilelang/0014-Compile-with-a-toolkit-and-a-host-compiler-that-work.patch
    patch_description: Compile with a toolkit and a host compiler that work together
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0015-Allocate-out_idx-outputs-in-the-caller-when-the-host.patch
    patch_description: Allocate out_idx outputs in the caller when the host code is LLVM's
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0016-Leave-the-environment-of-child-processes-alone.patch
    patch_description: Leave the environment of child processes alone
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0017-Run-kernels-though-the-cache-is-read-only-full-or-da.patch
    patch_description: Run kernels though the cache is read-only, full or damaged
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0018-Work-in-any-locale-and-on-noexec-mounts-and-leave-no.patch
    patch_description: Work in any locale and on noexec mounts, and leave no files behind
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [packaging]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0080-Refuse-arguments-that-a-kernel-s-integers-cannot-hol.patch
    patch_description: Refuse arguments that a kernel's integers cannot hold
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0081-Export-kernels-reproducibly-with-their-signatures.patch
    patch_description: Export kernels reproducibly, with their signatures
    patch_type: conan
    patch_source: 'tilelang-packaging; Upstream-Status: Inappropriate [the signature is this distribution''s format]'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0082-Lay-out-shared-buffers-of-one-name-in-the-program-s-.patch
    patch_description: Lay out shared buffers of one name in the program's order
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0083-Give-annotations-the-variables-that-only-they-name.patch
    patch_description: Give annotations the variables that only they name
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0100-Keep-nvcc-out-of-headers-that-a-kernel-does-not-use.patch
    patch_description: Keep nvcc out of headers that a kernel does not use
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0101-Do-not-collect-garbage-during-the-import.patch
    patch_description: Do not collect garbage during the import
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0102-Invert-a-fragment-once-for-all-the-candidates-that-a.patch
    patch_description: Invert a fragment once for all the candidates that are tried against it
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
  - patch_file: patches/tilelang/0103-Answer-simple-questions-about-indices-with-plain-int.patch
    patch_description: Answer simple questions about indices with plain integers
    patch_type: bugfix
    patch_source: 'tilelang-packaging; Upstream-Status: Pending'
    base_path: build/conan-source
requirements:
  0.1.16:
    dlpack: dlpack/1.3@tilelang#aa894bba530df8c28cf4e5bf53a4c0d4
    hip-headers: hip-headers/7.1@tilelang#5f3f5d1d600221f4547aa5f33768a0e7
    cutlass: cutlass/4.1.0@tilelang#43b589467d6054d497308d0fe72cfcb8
    composable-kernel: composable-kernel/1.2.0@tilelang#b03c63441b0186f75990b545eab6a15a
    tvm-ffi: tvm-ffi/0.1.11@tilelang#734fa50bff02dd1839c22e88d0af22b3
    tvm: tilelang-tvm/0.1.16@tilelang#6f3271e9bb6b627818718d8d722d1d93
    cmake: cmake/4.5.2@tilelang#bf9d47606116170056ea7d83f494577c
    ninja: ninja/1.13.2@tilelang#8bcb1da99c0bcaffc8b741908fa1fc75
    z3: z3/4.15.4@tilelang#3c3a0b777a8a4aa384c60df2b41b510d
    cuda-headers: cuda-headers/13.0@tilelang#3a6d398171df8e24fe9e090d9c2722bf
trees:
  0.1.16:
    tvm:
      recipe: tilelang-tvm
      with: []
    tvm-ffi:
      recipe: tvm-ffi
      with: []
    dlpack:
      recipe: dlpack
      with: []
    hip-headers:
      recipe: hip-headers
      with:
      - with_rocm
    cutlass:
      recipe: cutlass
      with:
      - with_cuda
      - with_compiler
    composable-kernel:
      recipe: composable-kernel
      with:
      - with_rocm
      - with_compiler
cmake_inputs:
- CMakeLists.txt
- LICENSE
- cmake/BuildSettings.cmake
- cmake/Compiler.cmake
- cmake/InstallLayout.cmake
- cmake/IsolatedSources.cmake
- cmake/JitHeaders.cmake
- cmake/PackageConfig.cmake
- cmake/Plugins.cmake
- cmake/PythonPackages.cmake
- cmake/RpcServer.cmake
- cmake/RpmMacros.cmake
- cmake/Runtime.cmake
- cmake/TileLangAddKernel.cmake
- cmake/TvmFfi.cmake
- cmake/UnityGroups.cmake
- cmake/UpstreamSourceLists.cmake
- cmake/UpstreamTrees.cmake
- cmake/Z3.cmake
- cmake/dist_info.py
- cmake/isolated-sources.txt
- cmake/private-library.map
- cmake/templates/TileLangConfig.cmake.in
- cmake/templates/TileLangLibraries.json.in
- cmake/templates/_install_layout.py.in
- cmake/templates/_version.py.in
- cmake/templates/script.py.in
- cmake/templates/tilelang-runtime-plugin.pc.in
- cmake/templates/tilelang-runtime.pc.in
- cmake/z3_version.cc
- licenses/MIT-AMD.txt
- patches/cutlass/0100-Let-device-code-do-without-the-host-s-standard-libra.patch
- patches/tilelang/0001-Let-a-parent-project-read-the-source-lists.patch
- patches/tilelang/0002-Build-the-compiler-without-vendor-headers.patch
- patches/tilelang/0003-Report-a-missing-libcudart-instead-of-aborting.patch
- patches/tilelang/0004-Reach-TVM-s-headers-through-the-include-path.patch
- patches/tilelang/0005-Allow-sources-to-be-compiled-together.patch
- patches/tilelang/0006-Give-two-pairs-of-different-classes-different-names.patch
- patches/tilelang/0007-Use-the-libraries-and-headers-that-the-packages-inst.patch
- patches/tilelang/0008-Evaluate-quoted-annotations-without-typing-s-interna.patch
- patches/tilelang/0009-Make-torch-optional.patch
- patches/tilelang/0010-Keep-each-build-s-cached-kernels-apart.patch
- patches/tilelang/0011-Do-without-rocWMMA-where-it-is-not-installed.patch
- patches/tilelang/0012-Export-kernels-for-the-C-target.patch
- patches/tilelang/0013-Find-the-HIP-runtime-under-ROCM_PATH-and-opt-rocm.patch
- patches/tilelang/0014-Compile-with-a-toolkit-and-a-host-compiler-that-work.patch
- patches/tilelang/0015-Allocate-out_idx-outputs-in-the-caller-when-the-host.patch
- patches/tilelang/0016-Leave-the-environment-of-child-processes-alone.patch
- patches/tilelang/0017-Run-kernels-though-the-cache-is-read-only-full-or-da.patch
- patches/tilelang/0018-Work-in-any-locale-and-on-noexec-mounts-and-leave-no.patch
- patches/tilelang/0080-Refuse-arguments-that-a-kernel-s-integers-cannot-hol.patch
- patches/tilelang/0081-Export-kernels-reproducibly-with-their-signatures.patch
- patches/tilelang/0082-Lay-out-shared-buffers-of-one-name-in-the-program-s-.patch
- patches/tilelang/0083-Give-annotations-the-variables-that-only-they-name.patch
- patches/tilelang/0100-Keep-nvcc-out-of-headers-that-a-kernel-does-not-use.patch
- patches/tilelang/0101-Do-not-collect-garbage-during-the-import.patch
- patches/tilelang/0102-Invert-a-fragment-once-for-all-the-candidates-that-a.patch
- patches/tilelang/0103-Answer-simple-questions-about-indices-with-plain-int.patch
- patches/tvm/0001-Let-a-parent-project-read-TVM-s-source-lists.patch
- patches/tvm/0002-Drop-TOPI-s-unused-using-directives.patch
- patches/tvm/0003-Load-the-installed-libraries-and-GPU-plug-ins-by-exa.patch
- patches/tvm/0004-Create-real-streams-on-ROCm.patch
- patches/tvm/0005-Clear-a-CUDA-error-once-it-has-been-reported.patch
- patches/tvm/0006-Give-newer-z3-the-same-budget-of-work.patch
- patches/tvm/0007-Share-no-temporary-folder-between-users.patch
- patches/tvm/0008-Tell-TVM-s-own-workers-where-TVM-is.patch
- patches/tvm/0009-Build-and-load-host-code-in-ordinary-surroundings.patch
- patches/tvm/0100-Set-the-device-once-per-launch.patch
- patches/tvm/0101-Keep-registration-and-logging-out-of-line.patch
- patches/tvm/0102-Try-a-few-points-before-asking-z3-for-a-proof.patch
- patches/tvm/0103-Embed-device-code-as-a-string.patch
- patches/tvm-ffi/0001-Find-the-library-and-headers-where-the-system-keeps-.patch
- patches/tvm-ffi/0002-Build-for-the-stable-ABI-of-Python-3.10.patch
- patches/tvm-ffi/0003-Drop-the-shebang-of-a-module-that-is-not-executable.patch
- patches/tvm-ffi/0004-Run-no-compiler-during-the-import.patch
- patches/tvm-ffi/0005-Write-and-read-JSON-numbers-with-a-point-in-every-lo.patch
- patches/tvm-ffi/0100-Allow-forced-inlining-to-be-turned-off.patch
- patches/tvm-ffi/0101-Compile-registration-and-error-paths-once.patch
- patches/tvm-ffi/0102-Fetch-the-global-functions-names-in-one-call.patch
- patches/tvm-ffi/0103-Compile-libbacktrace-through-the-compiler-launcher.patch
- python/tilelang/_allocator.py
- python/tilelang/_annotations.py
- python/tilelang/_cache.py
- python/tilelang/_cuda_runtime.py
- python/tilelang/_dlpack.py
- python/tilelang/_frameworks.py
- python/tilelang/_header_switches.py
- python/tilelang/_host_compiler.py
- python/tilelang/_older_releases.py
- python/tilelang/_remote_link.py
- python/tilelang/_scratch.py
- python/tilelang/_signals.py
- python/tilelang/_startup.py
- python/tilelang/_templates.py
- python/tilelang/_toolkit.py
- python/tilelang/_torch.py
- python/tilelang/aot/__init__.py
- python/tilelang/aot/architectures.py
- python/tilelang/aot/arguments.py
- python/tilelang/aot/build.py
- python/tilelang/aot/cache.py
- python/tilelang/aot/choices.py
- python/tilelang/aot/cli.py
- python/tilelang/aot/cuda.py
- python/tilelang/aot/depfile.py
- python/tilelang/aot/elaborate.py
- python/tilelang/aot/errors.py
- python/tilelang/aot/export.py
- python/tilelang/aot/expressions.py
- python/tilelang/aot/files.py
- python/tilelang/aot/hidden_modules.py
- python/tilelang/aot/host_checks.py
- python/tilelang/aot/library.py
- python/tilelang/aot/limits.py
- python/tilelang/aot/manifest.py
- python/tilelang/aot/nvrtc.py
- python/tilelang/aot/plan.py
- python/tilelang/aot/program.py
- python/tilelang/aot/request.py
- python/tilelang/aot/shared_object.py
- python/tilelang/aot/signature.py
- python/tilelang/aot/sources.py
- python/tilelang/aot/spelling.py
- python/tilelang/aot/tables.py
- python/tilelang/aot/toolchain.py
- python/tilelang/aot/tools.py
- python/tilelang/aot/tuning/__init__.py
- python/tilelang/aot/tuning/agreement.py
- python/tilelang/aot/tuning/bench.py
- python/tilelang/aot/tuning/bench_process.py
- python/tilelang/aot/tuning/call.py
- python/tilelang/aot/tuning/compiling.py
- python/tilelang/aot/tuning/contest.py
- python/tilelang/aot/tuning/devices.py
- python/tilelang/aot/tuning/elements.py
- python/tilelang/aot/tuning/gather.py
- python/tilelang/aot/tuning/heat.py
- python/tilelang/aot/tuning/hosts.py
- python/tilelang/aot/tuning/inputs.py
- python/tilelang/aot/tuning/journal.py
- python/tilelang/aot/tuning/run.py
- python/tilelang/aot/tuning/subject.py
- python/tilelang/aot/tuning/time_limit.py
- python/tilelang/aot/tuning/user_functions.py
- python/tilelang/aot/winners.py
- python/tilelang/aot/workers.py
- python/tilelang/doctor.py
- python/tilelang/remote.py
- python/tilelang_runtime/__init__.py
- python/tilelang_runtime/_dlpack.py
- python/tilelang_runtime/_library.py
- python/tilelang_runtime/_native.py
- python/tilelang_runtime/_tensor.py
- python/tilelang_runtime/py.typed
- rpm/install-component
- rpm/macros.tilelang
- rpm/tilelang-deps.cc
- rpm/tilelang.attr.in
- runtime/core/json_by_name.cc
- runtime/formats/architecture.cc
- runtime/formats/architecture.h
- runtime/formats/crc32.cc
- runtime/formats/crc32.h
- runtime/formats/element_type.cc
- runtime/formats/element_type.h
- runtime/formats/expression.cc
- runtime/formats/expression.h
- runtime/formats/input_file.cc
- runtime/formats/input_file.h
- runtime/formats/json.cc
- runtime/formats/json.h
- runtime/formats/kernel_file.cc
- runtime/formats/kernel_file.h
- runtime/formats/library_file.cc
- runtime/formats/library_file.h
- runtime/formats/signature.cc
- runtime/formats/signature.h
- runtime/include/tilelang/runtime.h
- runtime/include/tilelang/runtime.hpp
- runtime/plugins/cuda_driver.h
- runtime/plugins/cuda_output_pool.cc
- runtime/plugins/cuda_output_pool.h
- runtime/plugins/cuda_probe.cc
- runtime/plugins/exports.map
- runtime/plugins/opencl_memory.cc
- runtime/plugins/opencl_probe.cc
- runtime/plugins/output_pool.h
- runtime/plugins/probe.h
- runtime/plugins/rocm_probe.cc
- runtime/src/arguments.cc
- runtime/src/arguments.h
- runtime/src/backends.cc
- runtime/src/backends.h
- runtime/src/bare_kernel.cc
- runtime/src/bare_kernel.h
- runtime/src/binding.cc
- runtime/src/binding.h
- runtime/src/c_api.cc
- runtime/src/call.cc
- runtime/src/call.h
- runtime/src/callable.h
- runtime/src/contents.cc
- runtime/src/contents.h
- runtime/src/errors.h
- runtime/src/exports.map
- runtime/src/failure.h
- runtime/src/kernel.cc
- runtime/src/kernel.h
- runtime/src/kernel_function.h
- runtime/src/kernel_module.cc
- runtime/src/kernel_module.h
- runtime/src/locks.cc
- runtime/src/locks.h
- runtime/src/shared_object.cc
- runtime/src/shared_object.h
- runtime/src/tensors.cc
- runtime/src/tensors.h
- runtime/src/variant.cc
- runtime/src/variant.h
- runtime/tilelang-rpc/client.cc
- runtime/tilelang-rpc/connection.cc
- runtime/tilelang-rpc/connection.h
- runtime/tilelang-rpc/listener.cc
- runtime/tilelang-rpc/listener.h
- runtime/tilelang-rpc/main.cc
- runtime/tilelang-rpc/protocol.cc
- runtime/tilelang-rpc/protocol.h
- runtime/tilelang-rpc/secret.cc
- runtime/tilelang-rpc/secret.h
- runtime/tilelang-rpc/system.cc
- runtime/tilelang-rpc/system.h
- runtime/tilelang-rpc/tilelang-rpc.1
- runtime/tilelang-rpc/uploads.cc
- runtime/tilelang-rpc/uploads.h
- runtime/tilelang-rpc/worker.cc
- runtime/tilelang-rpc/worker.h
- runtime/tilelang-run/main.cc
- runtime/tilelang-run/npy.cc
- runtime/tilelang-run/npy.h
- runtime/tilelang-run/operand.cc
- runtime/tilelang-run/operand.h
- runtime/tilelang-run/paths.cc
- runtime/tilelang-run/paths.h
- runtime/tilelang-run/tilelang-run.1
- tools/tilelang-compile.1
- tools/tilelang_compile.py
