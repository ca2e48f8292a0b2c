cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES C)

if(NOT CMAKE_VERSION VERSION_EQUAL TESTED_VERSION)
  message(FATAL_ERROR "This is CMake ${CMAKE_VERSION}, not the package's")
endif()
add_executable(test_package test_package.c)
