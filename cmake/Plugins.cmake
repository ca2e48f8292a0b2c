# The GPU plug-ins. CUDA's and ROCm's open their vendor's libraries on first use, through upstream's
# stubs. OpenCL's links to the loader, which does that for it.

set(cuda_helper_sources)
tilelang_move_sources(tilelang_sources cuda_helper_sources "/src/cuda/runtime\\.cc$")

function(_tilelang_add_plugin vendor)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;STUBS")
  set(target tilelang_plugin_${vendor})
  file(GLOB ours CONFIGURE_DEPENDS "${runtime_dir}/plugins/${vendor}_*.cc")
  list(APPEND arg_STUBS ${ours})
  add_library(${target} MODULE ${arg_SOURCES} ${arg_STUBS})
  target_link_libraries(${target} PRIVATE tilelang_core tilelang_tvm_settings)
  tilelang_limit_exports(${target} "${runtime_dir}/plugins/exports.map")
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(${arg_STUBS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

  # Nothing links to a plug-in: the runtime opens it.
  add_library(tilelang_${vendor} INTERFACE)
  add_library(TileLang::${vendor} ALIAS tilelang_${vendor})
  target_link_libraries(tilelang_${vendor} INTERFACE tilelang_runtime)
  add_dependencies(tilelang_${vendor} ${target})
  set_target_properties(tilelang_${vendor} PROPERTIES EXPORT_NAME ${vendor})
  install(TARGETS tilelang_${vendor} EXPORT TileLang-${vendor})
  tilelang_install_exports(${vendor} runtime-devel)

  tilelang_install_template(tilelang-runtime-plugin.pc "${CMAKE_INSTALL_LIBDIR}/pkgconfig" runtime-devel
                            RENAME tilelang-runtime-${vendor}.pc)
  tilelang_install_binary(${target} runtime-${vendor} "${tilelang_private_libdir}"
                          "${tilelang_private_libdir}" "${CMAKE_INSTALL_LIBDIR}")
endfunction()

if(TILELANG_WITH_CUDA)
  # FindCUDAToolkit wants nvcc and libraries; the plug-in needs only headers.
  find_path(TILELANG_CUDA_INCLUDE_DIR cuda_runtime_api.h
            HINTS "${CUDAToolkit_ROOT}" ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH
            PATHS /usr/local/cuda PATH_SUFFIXES include include/cuda
            DOC "Folder that holds the CUDA 12 or 13 headers")
  if(NOT TILELANG_CUDA_INCLUDE_DIR)
    message(FATAL_ERROR "The CUDA plug-in needs NVIDIA's headers (cuda-cudart-devel). "
                        "Set CUDAToolkit_ROOT, or TILELANG_WITH_CUDA=OFF.")
  endif()

  _tilelang_add_plugin(cuda
    SOURCES ${tvm_cuda_sources} ${cuda_helper_sources}
    STUBS "${tilelang_tree}/src/cuda/stubs/cuda.cc" "${tilelang_tree}/src/cuda/stubs/cudart.cc")
  target_include_directories(tilelang_plugin_cuda SYSTEM PRIVATE "${TILELANG_CUDA_INCLUDE_DIR}")
  target_compile_definitions(tilelang_plugin_cuda PRIVATE
    "TILELANG_CUDA_TOOLKIT_VERSION_MAJOR=(CUDART_VERSION/1000)"
    "TILELANG_CUDA_TOOLKIT_VERSION_MINOR=(CUDART_VERSION%1000/10)")
  tilelang_install_licenses(runtime-cuda nvbench "${tvm_tree}/licenses/LICENSE.l2_cache_flush.txt")
endif()

if(TILELANG_WITH_ROCM)
  _tilelang_add_plugin(rocm
    SOURCES ${tvm_rocm_sources}
    STUBS "${tilelang_tree}/src/rocm/stubs/hip.cc")
  target_include_directories(tilelang_plugin_rocm SYSTEM PRIVATE "${TILELANG_TREE_hip-headers}/include")
  target_compile_definitions(tilelang_plugin_rocm PRIVATE __HIP_PLATFORM_AMD__ TILELANG_HIP_STUB_EXPORTS)
  tilelang_install_licenses(runtime-rocm hip-headers "${PROJECT_SOURCE_DIR}/licenses/MIT-AMD.txt")
endif()

if(TILELANG_WITH_OPENCL)
  find_package(OpenCL REQUIRED)
  file(GLOB tvm_opencl_sources "${tvm_tree}/src/runtime/opencl/*.cc")
  _tilelang_add_plugin(opencl SOURCES ${tvm_opencl_sources})
  target_link_libraries(tilelang_plugin_opencl PRIVATE OpenCL::OpenCL)
endif()

# A plug-in too, so that OpenBLAS and its threads come only into a process that calls it.
if(TILELANG_WITH_BLAS)
  find_library(TILELANG_OPENBLAS_LIBRARY openblas REQUIRED)
  find_path(TILELANG_OPENBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
  add_library(tilelang_plugin_blas MODULE "${tvm_tree}/src/runtime/contrib/cblas/cblas.cc")
  target_include_directories(tilelang_plugin_blas SYSTEM PRIVATE "${TILELANG_OPENBLAS_INCLUDE_DIR}")
  target_link_libraries(tilelang_plugin_blas PRIVATE
    tilelang_core tilelang_tvm_settings "${TILELANG_OPENBLAS_LIBRARY}")
  tilelang_limit_exports(tilelang_plugin_blas "${CMAKE_CURRENT_LIST_DIR}/private-library.map")
  tilelang_install_binary(tilelang_plugin_blas runtime "${tilelang_private_libdir}"
                          "${tilelang_private_libdir}" "${CMAKE_INSTALL_LIBDIR}")
endif()
