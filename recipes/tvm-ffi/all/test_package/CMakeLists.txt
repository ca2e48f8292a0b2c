cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES CXX)

find_package(tvm-ffi REQUIRED CONFIG)

add_executable(test_package test_package.cpp)
target_link_libraries(test_package PRIVATE tvm-ffi::tvm-ffi)
target_compile_features(test_package PRIVATE cxx_std_17)

# The package is source, so its user compiles the library.
file(GLOB library_sources "${tvm-ffi_INCLUDE_DIR}/../src/ffi/*.cc")
add_library(ffi STATIC ${library_sources})
target_compile_features(ffi PRIVATE cxx_std_17)
target_compile_definitions(ffi PRIVATE TVM_FFI_USE_LIBBACKTRACE=0 TVM_FFI_BACKTRACE_ON_SEGFAULT=0)
target_compile_options(ffi PRIVATE -O0 -g0)
target_link_libraries(ffi PRIVATE tvm-ffi::tvm-ffi)
set_target_properties(ffi PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(test_package PRIVATE ffi)
