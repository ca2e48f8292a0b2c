# Install folders. All are relative to the prefix, so that an installed tree can be moved.

include(GNUInstallDirs)

foreach(dir IN ITEMS BINDIR LIBDIR INCLUDEDIR DATADIR)
  if(IS_ABSOLUTE "${CMAKE_INSTALL_${dir}}")
    message(FATAL_ERROR "CMAKE_INSTALL_${dir} must be relative to the install prefix")
  endif()
endforeach()

set(tilelang_private_libdir "${CMAKE_INSTALL_LIBDIR}/tilelang")
set(tilelang_jit_includedir "${CMAKE_INSTALL_DATADIR}/tilelang/include")
# Bundled headers stay out of the default search path, where Apache TVM's would be.
set(tilelang_ffi_includedir "${CMAKE_INSTALL_INCLUDEDIR}/tilelang-tvm-ffi")
set(tilelang_compiler_includedir "${CMAKE_INSTALL_INCLUDEDIR}/tilelang-compiler")
set(tilelang_cmakedir "${CMAKE_INSTALL_LIBDIR}/cmake/TileLang")

# Installs `target` to `destination`, from where it finds the libraries in the folders that follow.
function(tilelang_install_binary target component destination)
  foreach(library_dir IN LISTS ARGN)
    file(RELATIVE_PATH relative "/${destination}" "/${library_dir}")
    string(REGEX REPLACE "/$" "" entry "$ORIGIN/${relative}")
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${entry}")
  endforeach()
  # The build tree mirrors the installed one, so installing changes no byte of a binary.
  set_target_properties(${target} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/out/${destination}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/out/${destination}"
    EXCLUDE_FROM_ALL OFF)
  set_property(GLOBAL APPEND PROPERTY TILELANG_INSTALLED_TARGETS ${target})
  # Consumers link to these components' binaries. PackageConfig.cmake installs the export sets.
  set(export)
  get_target_property(type ${target} TYPE)
  if(component MATCHES "^(runtime|compiler)$" AND NOT type STREQUAL "MODULE_LIBRARY")
    set(export EXPORT TileLang-${component})
  endif()
  install(TARGETS ${target} ${export}
    RUNTIME DESTINATION "${destination}" COMPONENT ${component}
    LIBRARY DESTINATION "${destination}" COMPONENT ${component} NAMELINK_SKIP)
endfunction()

# Installs the licence files that follow, which cover `project`'s code in `component`.
function(tilelang_install_licenses component project)
  install(FILES ${ARGN} COMPONENT ${component}
          DESTINATION "${CMAKE_INSTALL_DATADIR}/licenses/tilelang/${component}/${project}")
endfunction()

# Fills in `template`, with the way from `destination` back to the prefix, and installs it there.
function(tilelang_install_template template destination component)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" RENAME "")
  if(NOT arg_RENAME)
    set(arg_RENAME "${template}")
  endif()
  file(RELATIVE_PATH prefix_from_here "/${destination}" /)
  string(REGEX REPLACE "/$" "" prefix_from_here "${prefix_from_here}")
  file(READ "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/templates/${template}.in" text)
  string(CONFIGURE "${text}" text @ONLY)
  set(generated "${PROJECT_BINARY_DIR}/generated/${destination}/${arg_RENAME}")
  file(GENERATE OUTPUT "${generated}" CONTENT "${text}")
  install(FILES "${generated}" DESTINATION "${destination}" COMPONENT ${component})
endfunction()

# Installs the imported targets of the export set TileLang-<name>, for TileLangConfig.cmake to include.
function(tilelang_install_exports name component)
  install(EXPORT TileLang-${name} NAMESPACE TileLang:: FILE TileLang_${name}.cmake
          DESTINATION "${tilelang_cmakedir}" COMPONENT ${component})
endfunction()
