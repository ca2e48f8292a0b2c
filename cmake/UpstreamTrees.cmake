# Where the patched upstream trees are. A package manager that supplies a tree itself
# sets TILELANG_TREE_<name>.

set(TILELANG_UPSTREAM_DIR "${CMAKE_CURRENT_SOURCE_DIR}/upstream"
    CACHE PATH "Folder that holds the patched upstream trees")

foreach(tree IN ITEMS tilelang tvm tvm-ffi dlpack hip-headers cutlass composable-kernel z3)
  if(NOT DEFINED TILELANG_TREE_${tree})
    set(TILELANG_TREE_${tree} "${TILELANG_UPSTREAM_DIR}/${tree}")
  endif()
endforeach()

if(NOT EXISTS "${TILELANG_TREE_tilelang}/VERSION")
  message(FATAL_ERROR "TileLang's sources are not in ${TILELANG_TREE_tilelang}. "
                      "Run `scripts/tlpkg unpack`, or set TILELANG_UPSTREAM_DIR.")
endif()
