# z3, with which TVM's analyser proves what its rewrite rules cannot. Defines tilelang_z3.

set(z3_minimum_version 4.13)
add_library(tilelang_z3 INTERFACE)

if(TILELANG_BUNDLED_Z3)
  block()
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    string(APPEND CMAKE_CXX_FLAGS_RELWITHDEBINFO " -g1")
    set(Z3_BUILD_LIBZ3_SHARED OFF)
    set(Z3_BUILD_EXECUTABLE OFF)
    set(Z3_BUILD_TEST_EXECUTABLES OFF)
    set(Z3_ENABLE_EXAMPLE_TARGETS OFF)
    set(Z3_INCLUDE_GIT_HASH OFF)
    set(Z3_INCLUDE_GIT_DESCRIBE OFF)
    add_subdirectory("${TILELANG_TREE_z3}" upstream/z3 EXCLUDE_FROM_ALL)
  endblock()
  target_include_directories(tilelang_z3 SYSTEM INTERFACE
    "${TILELANG_TREE_z3}/src/api" "${TILELANG_TREE_z3}/src/api/c++")
  target_link_libraries(tilelang_z3 INTERFACE libz3)
  # Private: another z3 in the same process must not meet this one's symbols.
  target_link_options(tilelang_z3 INTERFACE LINKER:--exclude-libs,libz3.a)
  tilelang_install_licenses(compiler z3 "${TILELANG_TREE_z3}/LICENSE.txt")
  return()
endif()

# Debian's and pip's z3 come without a CMake package.
find_path(TILELANG_Z3_INCLUDE_DIR z3++.h HINTS "${Z3_ROOT}/include" PATH_SUFFIXES z3)
find_library(TILELANG_Z3_LIBRARY z3 HINTS "${Z3_ROOT}/lib")
set(z3_remedy "Install z3 ${z3_minimum_version} or later, or set TILELANG_BUNDLED_Z3=ON.")
if(NOT TILELANG_Z3_INCLUDE_DIR OR NOT TILELANG_Z3_LIBRARY)
  message(FATAL_ERROR "z3 was not found. ${z3_remedy}")
endif()

# Not every z3 installs z3_version.h, so ask the library.
if(NOT CMAKE_CROSSCOMPILING)
  try_run(z3_status z3_links SOURCES "${CMAKE_CURRENT_LIST_DIR}/z3_version.cc" NO_CACHE
          CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${TILELANG_Z3_INCLUDE_DIR}"
          LINK_LIBRARIES "${TILELANG_Z3_LIBRARY}" RUN_OUTPUT_VARIABLE z3_version)
  if(NOT z3_version VERSION_GREATER_EQUAL z3_minimum_version)
    message(FATAL_ERROR "${TILELANG_Z3_LIBRARY} is z3 '${z3_version}'. ${z3_remedy}")
  endif()
endif()

target_include_directories(tilelang_z3 SYSTEM INTERFACE "${TILELANG_Z3_INCLUDE_DIR}")
target_link_libraries(tilelang_z3 INTERFACE "${TILELANG_Z3_LIBRARY}")

if(TILELANG_Z3_LIBRARY MATCHES "\\.a$")
  target_link_options(tilelang_z3 INTERFACE LINKER:--exclude-libs,libz3.a)
elseif(TILELANG_SHIP_Z3)
  file(GLOB z3_files "${TILELANG_Z3_LIBRARY}.*")
  install(FILES ${z3_files} DESTINATION "${tilelang_private_libdir}" COMPONENT compiler)
endif()
