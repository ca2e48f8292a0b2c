cmake_minimum_required(VERSION 3.15)
project(test_package LANGUAGES C)

if(NOT CMAKE_MAKE_PROGRAM MATCHES "^${TESTED_FOLDER}")
  message(FATAL_ERROR "${CMAKE_MAKE_PROGRAM} is not the package's")
endif()
add_executable(test_package test_package.c)
