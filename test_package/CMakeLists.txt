cmake_minimum_required(VERSION 3.20)
project(test_package LANGUAGES C CXX)

find_package(TileLang REQUIRED COMPONENTS runtime ${COMPONENTS})

if(WITH_PYTHON)
  tilelang_add_kernel(twice SOURCE twice.py ARCHITECTURE cpu)
else()
  add_library(twice MODULE twice.c)
  target_link_libraries(twice PRIVATE TileLang::runtime)
  set_target_properties(twice PROPERTIES PREFIX "")
endif()

add_executable(test_package test_package.c)
target_link_libraries(test_package PRIVATE TileLang::runtime)
target_compile_definitions(test_package PRIVATE "KERNEL=\"${CMAKE_CURRENT_BINARY_DIR}/twice.so\"")
