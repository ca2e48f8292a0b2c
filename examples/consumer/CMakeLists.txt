cmake_minimum_required(VERSION 3.20)
project(SaxpyConsumer LANGUAGES C CXX)

# Add cuda or rocm to stop here, rather than at run time, when that plug-in is missing.
find_package(TileLang REQUIRED COMPONENTS runtime)

add_executable(saxpy_c saxpy.c)
target_link_libraries(saxpy_c PRIVATE TileLang::runtime)

add_executable(saxpy_cpp saxpy.cpp)
target_compile_features(saxpy_cpp PRIVATE cxx_std_17)
target_link_libraries(saxpy_cpp PRIVATE TileLang::runtime)
