cmake_minimum_required(VERSION 3.20)
project(AheadOfTime LANGUAGES CXX)

set(ARCHITECTURE cpu CACHE STRING "What to compile the kernel for: cpu, sm_90a, gfx942, ...")

find_package(TileLang REQUIRED COMPONENTS runtime)

tilelang_add_kernel(saxpy SOURCE ../kernels.py ARCHITECTURE ${ARCHITECTURE} ARGUMENTS block=128)

add_executable(app ../consumer/saxpy.cpp)
target_compile_features(app PRIVATE cxx_std_17)
target_link_libraries(app PRIVATE TileLang::runtime)
