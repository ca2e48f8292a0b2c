# tilelang_add_kernel(<name> SOURCE <file.py> ARCHITECTURE <cpu|sm_90a|gfx942|...>...
#                     [KERNEL <function>] [ARGUMENTS <name=value>...] [OUT_IDX <index>...]
#                     [WINNERS <file>] [OUTPUT <file>] [OPTIONS <option>...] [DEPENDS <file or target>...])
#
# tilelang_add_library(<name> MANIFEST <kernels.toml> [ARCHITECTURES <architecture>...]
#                      [WINNERS <file>] [OUTPUT <file>] [OPTIONS <option>...] [DEPENDS <file or target>...])
#
# Each adds the target <name>, which compiles kernels ahead of time to OUTPUT, and again whenever a
# file that they were made from changes. The target's property TILELANG_KERNEL_FILE is that file.
#
# OUTPUT defaults to <name>.so in the current binary folder, or to <name>.tllib for a library, which a
# kernel for several architectures is too. KERNEL defaults to <name>. ARCHITECTURES replace the
# manifest's, and so does WINNERS, the file that tilelang-compile --tune has written.
# OPTIONS go to tilelang-compile, as in OPTIONS --jobs=4 --memory=8G.
# TILELANG_PYTHON names another Python than the installation's, such as one with your own torch.

# Reads the caller's arg_OUTPUT, arg_WINNERS, arg_OPTIONS and arg_DEPENDS.
# Further arguments go to tilelang-compile.
function(_tilelang_add_compilation name input suffix comment)
  # Searched for at each run, so that another Conan package takes effect. It runs on this machine.
  unset(TILELANG_COMPILE_PROGRAM CACHE)
  find_program(TILELANG_COMPILE_PROGRAM tilelang-compile NO_CMAKE_FIND_ROOT_PATH)
  if(NOT TILELANG_COMPILE_PROGRAM)
    message(FATAL_ERROR "Compiling ${name} needs tilelang-compile. Install python3-tilelang, or add "
                        "tilelang to Conan's tool_requires, with with_compiler and with_python.")
  endif()

  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "${name}${suffix}")
  endif()
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.d")
  if(arg_WINNERS)
    get_filename_component(winners "${arg_WINNERS}" ABSOLUTE)
    list(APPEND arg_OPTIONS "--winners=${winners}")
  endif()
  # A kernel has host code, which must suit the program that loads it.
  set(host_compiler)
  if(CMAKE_CXX_COMPILER)
    set(host_compiler "CXX=${CMAKE_CXX_COMPILER}")
  endif()
  # Otherwise Ninja holds back a library's progress until it is done.
  set(terminal)
  if(suffix STREQUAL ".tllib")
    set(terminal USES_TERMINAL)
  endif()

  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E env ${host_compiler} ${TILELANG_PYTHON} "${TILELANG_COMPILE_PROGRAM}"
            "--output=${output}" "--depfile=${depfile}"
            "--cache-dir=${CMAKE_BINARY_DIR}/CMakeFiles/tilelang-cache" ${arg_OPTIONS} ${ARGN}
    DEPENDS "${input}" "${TILELANG_COMPILE_PROGRAM}" ${arg_DEPENDS}
    DEPFILE "${depfile}"
    COMMENT "${comment}"
    ${terminal}
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${output}")
  set_property(TARGET ${name} PROPERTY TILELANG_KERNEL_FILE "${output}")
endfunction()

function(tilelang_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;KERNEL;WINNERS;OUTPUT"
                        "ARCHITECTURE;ARGUMENTS;OUT_IDX;OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tilelang_add_kernel(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCE OR NOT arg_ARCHITECTURE)
    message(FATAL_ERROR "tilelang_add_kernel(${name}) needs SOURCE and ARCHITECTURE")
  endif()
  if(NOT arg_KERNEL)
    set(arg_KERNEL "${name}")
  endif()
  get_filename_component(source "${arg_SOURCE}" ABSOLUTE)
  # A list in one quoted argument arrives with its semicolons escaped.
  string(REPLACE "\\;" ";" architectures "${arg_ARCHITECTURE}")
  list(REMOVE_DUPLICATES architectures)
  list(JOIN architectures ", " listed)
  set(suffix .so)
  if(listed MATCHES ",")
    set(suffix .tllib)
  endif()
  list(TRANSFORM architectures PREPEND --architecture=)
  list(TRANSFORM arg_OUT_IDX PREPEND --out-idx=)
  _tilelang_add_compilation(${name} "${source}" ${suffix} "Compiling the TileLang kernel ${name} for ${listed}"
                            ${architectures} ${arg_OUT_IDX} "${source}" "${arg_KERNEL}" ${arg_ARGUMENTS})
endfunction()

function(tilelang_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "MANIFEST;WINNERS;OUTPUT" "ARCHITECTURES;OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tilelang_add_library(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_MANIFEST)
    message(FATAL_ERROR "tilelang_add_library(${name}) needs MANIFEST")
  endif()
  get_filename_component(manifest "${arg_MANIFEST}" ABSOLUTE)
  string(REPLACE "\\;" ";" architectures "${arg_ARCHITECTURES}")
  list(TRANSFORM architectures PREPEND --architecture=)
  _tilelang_add_compilation(${name} "${manifest}" .tllib "Compiling the TileLang library ${name}"
                            ${architectures} "--library=${manifest}")
endfunction()
