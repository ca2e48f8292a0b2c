# How consumers find us: the CMake package and the pkg-config file. Both locate the installation
# from their own place in it.

include(CMakePackageConfigHelpers)

if(TILELANG_SYSTEM_TVM_FFI)
  set(ffi_include_dirs "${TVM_FFI_INCLUDE_DIR}" "${DLPACK_INCLUDE_DIR}")
  set(ffi_library "${TVM_FFI_LIBRARY}")
else()
  set(ffi_include_dirs "\${prefix}/${tilelang_ffi_includedir}")
  set(ffi_library "\${prefix}/${CMAKE_INSTALL_LIBDIR}/libtvm_ffi.so")
endif()

tilelang_install_template(TileLangConfig.cmake "${tilelang_cmakedir}" runtime-devel)
# The C API only grows, so any later release will do.
write_basic_package_version_file(TileLangConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/TileLangConfigVersion.cmake" "${CMAKE_CURRENT_LIST_DIR}/TileLangAddKernel.cmake"
        DESTINATION "${tilelang_cmakedir}" COMPONENT runtime-devel)
if(TILELANG_WITH_COMPILER)
  tilelang_install_template(TileLangCompiler.cmake "${tilelang_cmakedir}" compiler-devel)
endif()

list(TRANSFORM ffi_include_dirs PREPEND -I OUTPUT_VARIABLE ffi_include_flags)
list(JOIN ffi_include_flags " " ffi_include_flags)
tilelang_install_template(tilelang-runtime.pc "${CMAKE_INSTALL_LIBDIR}/pkgconfig" runtime-devel)
