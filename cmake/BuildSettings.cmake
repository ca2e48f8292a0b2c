# Settings that every target shares. Hardening flags come from the distribution's CXXFLAGS.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# Link-time optimisation would redo every unity group's work, uncached, at each link.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

find_package(Threads REQUIRED)

# Ninja starts a job per core, which a machine with many cores may lack the memory for.
set(tilelang_job_mib 3072)
cmake_host_system_information(RESULT memory_mib QUERY TOTAL_PHYSICAL_MEMORY)
if(EXISTS /sys/fs/cgroup/memory.max)
  file(STRINGS /sys/fs/cgroup/memory.max cgroup_bytes REGEX "^[0-9]+$")
  if(cgroup_bytes)
    math(EXPR cgroup_mib "${cgroup_bytes} / 1048576")
    if(cgroup_mib LESS memory_mib)
      set(memory_mib ${cgroup_mib})
    endif()
  endif()
endif()
math(EXPR jobs "${memory_mib} / ${tilelang_job_mib}")
if(jobs LESS 1)
  set(jobs 1)
endif()
set_property(GLOBAL APPEND PROPERTY JOB_POOLS tilelang_compile=${jobs})
set(CMAKE_JOB_POOL_COMPILE tilelang_compile)

# Applies to our targets and to the bundled projects added below this folder.
add_compile_options(-ffunction-sections -fdata-sections -fno-semantic-interposition -fno-plt -fno-lto)
add_compile_definitions(TVM_FFI_NO_FORCED_INLINE)
# GCC takes a file included by a unity group for a header.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
# GCC first collects its garbage at twice this many kB, which a job has room for.
math(EXPR gcc_heap_kib "${tilelang_job_mib} * 1024 / 3")
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=${gcc_heap_kib}>)
add_link_options(LINKER:--gc-sections LINKER:-O1 LINKER:-Bsymbolic-functions)
# Error messages name a source file by its place in its tree, not on the build machine.
foreach(tree IN ITEMS tilelang tvm tvm-ffi)
  add_compile_options("-fmacro-prefix-map=${TILELANG_TREE_${tree}}=${tree}")
endforeach()

# Links `target` with no undefined symbols, exporting what the version script `script` allows.
function(tilelang_limit_exports target script)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${script}")
  # clang leaves a sanitizer's runtime for the executable to supply.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
    target_link_options(${target} PRIVATE LINKER:-z,defs)
  endif()
endfunction()

# How hard the compiler's code is optimised. The passes that cold code does without are GCC's
# slowest on it, and leave it no smaller.
set(tilelang_hot_flags -O2)
set(tilelang_cold_flags -Os)
set(tilelang_line_table_flags -g1 -gno-column-info)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  foreach(pass IN ITEMS code-hoisting dse expensive-optimizations gcse ipa-cp ipa-icf ipa-modref ipa-sra
      partial-inlining rerun-cse-after-loop schedule-insns2 store-merging thread-jumps
      tree-dominator-opts tree-loop-optimize tree-pre tree-pta tree-tail-merge tree-vectorize tree-vrp)
    list(APPEND tilelang_cold_flags -fno-${pass})
  endforeach()
  list(APPEND tilelang_line_table_flags -gno-inline-points -gno-statement-frontiers)
endif()

# For the compiler's large body of code, which is `hot` or `cold`: line tables only.
function(tilelang_compile_cheaply target kind)
  target_compile_options(${target} PRIVATE
    "$<$<NOT:$<CONFIG:Debug>>:${tilelang_${kind}_flags}>"
    "$<$<CONFIG:RelWithDebInfo>:${tilelang_line_table_flags}>")
endfunction()
