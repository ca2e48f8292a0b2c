# tilelang_add_kernel(<name> SOURCE <file.py> ARCHITECTURE <cpu|sm_90a|gfx942|...>
#                     [KERNEL <function>] [ARGUMENTS <name=value>...] [OUT_IDX <index>...]
#                     [OUTPUT <file>] [DEPENDS <file or target>...])
#
# Adds the target <name>, which compiles a kernel ahead of time to OUTPUT (by default <name>.so in
# the current binary folder), and again whenever the source or a module that it imports changes.
# The target's property TILELANG_KERNEL_FILE is that file. KERNEL defaults to <name>.
# TILELANG_PYTHON names another Python than the installation's, such as one with your own torch.
function(tilelang_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;ARCHITECTURE;KERNEL;OUTPUT" "ARGUMENTS;OUT_IDX;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tilelang_add_kernel(${name}): unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCE OR NOT arg_ARCHITECTURE)
    message(FATAL_ERROR "tilelang_add_kernel(${name}) needs SOURCE and ARCHITECTURE")
  endif()

  # Searched for at each run, so that another Conan package takes effect. It runs on this machine.
  unset(TILELANG_COMPILE_PROGRAM CACHE)
  find_program(TILELANG_COMPILE_PROGRAM tilelang-compile NO_CMAKE_FIND_ROOT_PATH)
  if(NOT TILELANG_COMPILE_PROGRAM)
    message(FATAL_ERROR "tilelang_add_kernel needs tilelang-compile. Install python3-tilelang, or add "
                        "tilelang to Conan's tool_requires, with with_compiler and with_python.")
  endif()

  if(NOT arg_KERNEL)
    set(arg_KERNEL "${name}")
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT "${name}.so")
  endif()
  get_filename_component(source "${arg_SOURCE}" ABSOLUTE)
  get_filename_component(output "${arg_OUTPUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.d")
  list(TRANSFORM arg_OUT_IDX PREPEND --out-idx=)
  # A kernel has host code, which must suit the program that loads it.
  set(host_compiler)
  if(CMAKE_CXX_COMPILER)
    set(host_compiler "CXX=${CMAKE_CXX_COMPILER}")
  endif()

  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E env ${host_compiler} ${TILELANG_PYTHON} "${TILELANG_COMPILE_PROGRAM}"
            "--architecture=${arg_ARCHITECTURE}" "--output=${output}" "--depfile=${depfile}" ${arg_OUT_IDX}
            "${source}" "${arg_KERNEL}" ${arg_ARGUMENTS}
    DEPENDS "${source}" "${TILELANG_COMPILE_PROGRAM}" ${arg_DEPENDS}
    DEPFILE "${depfile}"
    COMMENT "Compiling the TileLang kernel ${name} for ${arg_ARCHITECTURE}"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${output}")
  set_property(TARGET ${name} PROPERTY TILELANG_KERNEL_FILE "${output}")
endfunction()
