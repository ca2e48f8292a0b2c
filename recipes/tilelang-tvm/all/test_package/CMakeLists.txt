cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES CXX)

find_package(tilelang-tvm REQUIRED CONFIG)

add_executable(test_package test_package.cpp)
target_link_libraries(test_package PRIVATE tilelang-tvm::tilelang-tvm)
target_compile_features(test_package PRIVATE cxx_std_17)
# The package is source, so its user compiles what it needs of it.
target_include_directories(test_package PRIVATE "${tilelang-tvm_INCLUDE_DIR}/../src")
