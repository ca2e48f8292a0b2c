# Which of the compiler's sources are compiled together, and how hard they are optimised.
#
# Most of a file's compile time goes into headers and the templates they instantiate, so a
# group of 500 kB costs little more than three files. A group must stay under 4 GB of memory.

# Moves the entries of `compiler_sources` that match the patterns into one unity group.
# Patterns match from the start of the path under the tree's src/.
# Files that match a pattern after LAST end the group, as they declare names that mislead others.
function(_tilelang_unity_group kind tree group)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" LAST)
  set(members)
  foreach(pattern IN LISTS arg_LAST arg_UNPARSED_ARGUMENTS)
    set(matches)
    foreach(source IN LISTS compiler_sources)
      file(RELATIVE_PATH path "${${tree}_tree}/src" "${source}")
      if(path MATCHES "^${pattern}" AND NOT path MATCHES "^\\.\\./")
        list(APPEND matches "${source}")
      endif()
    endforeach()
    list(REMOVE_ITEM compiler_sources ${matches})
    list(PREPEND members ${matches})
  endforeach()
  target_sources(${tree}_${kind}_objects PRIVATE ${members})
  set_source_files_properties(${members} PROPERTIES UNITY_GROUP ${tree}_${group})
  return(PROPAGATE compiler_sources)
endfunction()

# Where lowering a kernel spends its time: the simplifier, and the expressions that it builds.
macro(tilelang_hot_group)
  _tilelang_unity_group(hot ${ARGV})
endmacro()

# Code that a profile of lowering hardly shows.
macro(tilelang_cold_group)
  _tilelang_unity_group(cold ${ARGV})
endmacro()

# The first group that matches a file takes it. A file named on its own defines a local helper
# under the same name as one of its neighbours, so it lives in another folder's group.
tilelang_cold_group(tilelang rare "cuda/codegen/(codegen_py|.*cutedsl)" "ascend/" LAST "(ascend/)?ir[.]cc")
tilelang_cold_group(tilelang backends "(rocm|webgpu)/" "(cpu|metal)/(op|transform)/"
  "cuda/op/gemm_sp" "cuda/transform/(inject_tcgen05_fence|multi_version_buffer_rewriter)")
tilelang_cold_group(tilelang cuda_transform "cuda/transform/")
tilelang_cold_group(tilelang cuda "cuda/")
tilelang_cold_group(tilelang transform_1 "transform/([a-k]|l[ae]|loop|storage_rewrite)")
tilelang_cold_group(tilelang transform_2 "transform/")
tilelang_cold_group(tilelang rest ".")

tilelang_cold_group(tvm schedule_primitive "s_tir/schedule/primitive/"
  LAST "s_tir/schedule/primitive/blockize_tensorize")
# These passes include the schedule's headers, whose Bind hides the statement of that name.
tilelang_cold_group(tvm schedule "s_tir/schedule/" "s_tir/analysis/oob_checker"
  "s_tir/transform/(compact_buffer|default_gpu|inject_software|lower_cross|manifest_|memhammer_)"
  "s_tir/meta_schedule/schedule/cuda/winograd" "relax/analysis/layout_transformation")
tilelang_cold_group(tvm meta_schedule "s_tir/meta_schedule/")
tilelang_cold_group(tvm relax_op "relax/op/" LAST "relax/transform/reorder_take_after_matmul")
tilelang_cold_group(tvm relax_backend "relax/(backend|distributed)/"
  "relax/transform/(expand_matmul|merge_composite|remove_unused_param|replace_global)")
tilelang_cold_group(tvm relax_ir "relax/(analysis|ir|script|testing|utils)"
  LAST "relax/transform/(reorder_permute_dims_after_concat|specialize_primfunc)")
tilelang_cold_group(tvm relax_transform "relax/")
tilelang_cold_group(tvm codegen "target/(cuda|hexagon|metal|opencl|rocm|vulkan|webgpu)/" "(te|topi)/")
tilelang_cold_group(tvm runtime "runtime/")
tilelang_hot_group(tvm arith "arith/")
tilelang_hot_group(tvm expressions "ir/expr[.]" "tirx/op/op[.]" "tirx/ir/(expr|stmt_functor)"
  "tirx/analysis/(check_contains|deep_equal|side_effect)")
tilelang_cold_group(tvm s_tir "s_tir/")
tilelang_cold_group(tvm tirx_transform "tirx/transform/")
tilelang_cold_group(tvm tirx "tirx/")
tilelang_cold_group(tvm rest ".")
