cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES CXX)

find_package(composable-kernel REQUIRED CONFIG)
find_package(hip-headers REQUIRED CONFIG)

add_executable(test_package test_package.cpp)
target_link_libraries(test_package PRIVATE composable-kernel::composable-kernel hip-headers::hip-headers)
target_compile_features(test_package PRIVATE cxx_std_17)
# The rest of it needs hipcc, which tilelang's own tests use.
target_compile_definitions(test_package PRIVATE CK_TILE_DONT_USE_HIP_RUNTIME_HEADERS)
