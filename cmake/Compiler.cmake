# The compiler, with every code generator: TileLang's TVM fork, and TileLang on top of it.
# They stay two libraries, because they define different classes under the same names.

list(TRANSFORM tvm_compiler_sources REPLACE "z3_prover_off\\.cc$" "z3_prover_on.cc")
set(compiler_sources ${tilelang_sources} ${tvm_compiler_sources} ${tvm_runtime_sources})

# Adds the object library <tree>_<name>_objects, of hot or cold code, to the library built from `tree`.
function(_tilelang_add_compiler_objects tree name kind)
  set(target ${tree}_${name}_objects)
  add_library(${target} OBJECT)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  tilelang_compile_cheaply(${target} ${kind})
  target_link_libraries(${target} PUBLIC tilelang_tvm_settings)
  target_link_libraries(${${tree}_library} PRIVATE ${target})
endfunction()

set(tvm_library tilelang_tvm)
set(tilelang_library tilelang_compiler)
foreach(tree IN ITEMS tvm tilelang)
  set(library ${${tree}_library})
  add_library(${library} SHARED)
  set_target_properties(${library} PROPERTIES SOVERSION ${PROJECT_VERSION})
  target_link_libraries(${library} PRIVATE tilelang_core)
  tilelang_limit_exports(${library} "${CMAKE_CURRENT_LIST_DIR}/private-library.map")
  tilelang_install_binary(${library} compiler "${tilelang_private_libdir}"
                          "${tilelang_private_libdir}" "${CMAKE_INSTALL_LIBDIR}")
endforeach()
target_link_libraries(tilelang_compiler PRIVATE tilelang_tvm)

# Hot objects are linked first, so the linker keeps their copy of each shared template.
_tilelang_add_compiler_objects(tvm hot hot)
_tilelang_add_compiler_objects(tvm cold cold)
_tilelang_add_compiler_objects(tilelang cold cold)

# What tilelang.remote needs besides TVM's own client.
_tilelang_add_compiler_objects(tvm remote cold)
target_sources(tvm_remote_objects PRIVATE "${runtime_dir}/tilelang-rpc/client.cc")

# Only these files see z3's and LLVM's settings, so the rest are the same objects whichever is used.
set(z3_sources)
tilelang_move_sources(compiler_sources z3_sources "/z3_prover_on\\.cc$")
_tilelang_add_compiler_objects(tvm z3 hot)
target_sources(tvm_z3_objects PRIVATE ${z3_sources})
target_link_libraries(tvm_z3_objects PUBLIC tilelang_z3)

set(llvm_sources)
tilelang_move_sources(compiler_sources llvm_sources "/src/target/([a-z]+/)?llvm/[^/]+$")
_tilelang_add_compiler_objects(tvm llvm cold)
target_sources(tvm_llvm_objects PRIVATE ${llvm_sources})
target_link_libraries(tvm_llvm_objects PUBLIC tilelang_llvm_settings)
set(canonicalizer_sources)
tilelang_move_sources(llvm_sources canonicalizer_sources "/canonicalizer/llvm/")
set_source_files_properties(${canonicalizer_sources} PROPERTIES UNITY_GROUP canonicalizer)

include("${CMAKE_CURRENT_LIST_DIR}/UnityGroups.cmake")

tilelang_install_licenses(compiler tilelang "${tilelang_tree}/THIRDPARTYNOTICES.txt")
install(FILES "${tilelang_tree}/README.md" DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tilelang" COMPONENT compiler)

# Passes are written against TVM's and TileLang's internal headers as much as the public ones.
install(DIRECTORY "${tvm_tree}/include/" DESTINATION "${tilelang_compiler_includedir}"
        COMPONENT compiler-devel PATTERN .gitignore EXCLUDE)
foreach(tree IN ITEMS tilelang tvm)
  install(DIRECTORY "${${tree}_tree}/src/" DESTINATION "${tilelang_compiler_includedir}/${tree}-src"
          COMPONENT compiler-devel FILES_MATCHING PATTERN "*.h"
          REGEX "/src/(tl_templates|[a-z]+/stubs|runtime/(contrib|hexagon|opencl|vulkan))$" EXCLUDE)
endforeach()
