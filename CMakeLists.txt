# How TileLang is compiled, and which install component owns each file. See docs/cmake.md.
cmake_minimum_required(VERSION 3.26...4.1)

include(cmake/UpstreamTrees.cmake)
file(STRINGS "${TILELANG_TREE_tilelang}/VERSION" tilelang_version LIMIT_COUNT 1)
project(TileLang VERSION ${tilelang_version} LANGUAGES C CXX)

include(CMakeDependentOption)
option(TILELANG_WITH_CUDA "Build the CUDA plug-in and install the CUDA JIT's headers" ON)
option(TILELANG_WITH_ROCM "Build the ROCm plug-in and install the ROCm JIT's headers" ON)
option(TILELANG_WITH_RPC "Build tilelang-rpc, the server for remote kernels" ON)
option(TILELANG_WITH_COMPILER "Build the compiler" ON)
cmake_dependent_option(TILELANG_WITH_PYTHON "Build the Python packages" ON
                       TILELANG_WITH_COMPILER OFF)
cmake_dependent_option(TILELANG_WITH_LLVM "Generate host code with LLVM" OFF
                       TILELANG_WITH_COMPILER OFF)
cmake_dependent_option(TILELANG_BUNDLED_Z3 "Build a private z3" OFF TILELANG_WITH_COMPILER OFF)
option(TILELANG_SHIP_Z3 "Install a copy of the shared z3 beside the compiler" OFF)
option(TILELANG_SYSTEM_TVM_FFI "Use an installed tvm-ffi" OFF)
option(TILELANG_LOADER_FOR_ANY_PYTHON "Keep the Python loader out of this Python's own folder" OFF)
option(TILELANG_BUILD_TESTING "Define the tests and the check target" ${PROJECT_IS_TOP_LEVEL})

include(cmake/InstallLayout.cmake)
include(cmake/BuildSettings.cmake)
include(cmake/UpstreamSourceLists.cmake)

include(cmake/TvmFfi.cmake)
include(cmake/Runtime.cmake)
include(cmake/Plugins.cmake)
if(TILELANG_WITH_RPC)
  include(cmake/RpcServer.cmake)
endif()
if(TILELANG_WITH_COMPILER)
  include(cmake/Z3.cmake)
  include(cmake/Compiler.cmake)
  include(cmake/JitHeaders.cmake)
endif()
if(TILELANG_WITH_PYTHON)
  include(cmake/PythonPackages.cmake)
endif()
include(cmake/PackageConfig.cmake)
include(cmake/RpmMacros.cmake)
include(cmake/IsolatedSources.cmake)

if(TILELANG_BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests/check)
endif()

# For packagers: the components that this configuration installs.
get_cmake_property(components COMPONENTS)
list(REMOVE_ITEM components Unspecified)
list(JOIN components "\n" components)
file(GENERATE OUTPUT components.txt CONTENT "${components}\n")
