# The headers that generated kernels include, all under one folder that the JIT passes with -I.

set(templates "${tilelang_tree}/src/tl_templates")
set(templates_destination "${tilelang_jit_includedir}/tl_templates")

install(DIRECTORY "${templates}/cpp" "${templates}/cpu"
        DESTINATION "${templates_destination}" COMPONENT compiler)
# A kernel's host code includes these two.
install(FILES "${tvm_tree}/include/tvm/runtime/base.h" "${tvm_tree}/include/tvm/runtime/c_backend_api.h"
        DESTINATION "${tilelang_jit_includedir}/tvm/runtime" COMPONENT compiler)

function(_tilelang_install_header_library tree component)
  install(DIRECTORY "${tree}/include/" DESTINATION "${tilelang_jit_includedir}" COMPONENT ${component}
          FILES_MATCHING REGEX "\\.(h|hpp|inl|inc)$")
endfunction()

if(TILELANG_WITH_CUDA)
  install(DIRECTORY "${templates}/cuda" DESTINATION "${templates_destination}" COMPONENT jit-cuda)
  _tilelang_install_header_library("${TILELANG_TREE_cutlass}" jit-cuda)
  tilelang_install_licenses(jit-cuda cutlass "${TILELANG_TREE_cutlass}/LICENSE")
endif()

if(TILELANG_WITH_ROCM)
  install(DIRECTORY "${templates}/hip" DESTINATION "${templates_destination}" COMPONENT jit-rocm)
  _tilelang_install_header_library("${TILELANG_TREE_composable-kernel}" jit-rocm)
  # ck.hpp includes this; with nothing selected it enables every data type.
  configure_file("${TILELANG_TREE_composable-kernel}/include/ck/config.h.in" ck/config.h)
  install(FILES "${PROJECT_BINARY_DIR}/ck/config.h"
          DESTINATION "${tilelang_jit_includedir}/ck" COMPONENT jit-rocm)
  tilelang_install_licenses(jit-rocm composable-kernel "${PROJECT_SOURCE_DIR}/licenses/MIT-AMD.txt")
endif()
