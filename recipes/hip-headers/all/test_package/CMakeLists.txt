cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES CXX)

find_package(hip-headers REQUIRED CONFIG)

add_executable(test_package test_package.cpp)
target_link_libraries(test_package PRIVATE hip-headers::hip-headers)
target_compile_features(test_package PRIVATE cxx_std_17)
target_compile_definitions(test_package PRIVATE __HIP_PLATFORM_AMD__)
