cmake_minimum_required(VERSION 3.20)
project(CountCopies LANGUAGES CXX)

find_package(TileLang REQUIRED COMPONENTS compiler)

add_library(count_copies MODULE count_copies.cc)
target_link_libraries(count_copies PRIVATE TileLang::compiler)
target_link_options(count_copies PRIVATE LINKER:-z,defs)
