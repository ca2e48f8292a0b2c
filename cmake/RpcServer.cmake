# tilelang-rpc: TVM's RPC endpoint, over our runtime.

# The endpoint alone. TVM's transports and its uploads check nothing, so the server has its own.
set(endpoint_sources endpoint local_session module session)
list(TRANSFORM endpoint_sources REPLACE ".+" "${tvm_tree}/src/runtime/rpc/rpc_\\0.cc")
set(server_sources connection listener main protocol secret system uploads worker)
list(TRANSFORM server_sources REPLACE ".+" "${runtime_dir}/tilelang-rpc/\\0.cc")

add_executable(tilelang-rpc ${server_sources} ${endpoint_sources})
target_link_libraries(tilelang-rpc PRIVATE tilelang_runtime tilelang_core tilelang_tvm_settings)
target_compile_options(tilelang-rpc PRIVATE ${warnings} -Wno-unused-parameter)
tilelang_compile_cheaply(tilelang-rpc cold)
set_target_properties(tilelang-rpc PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

tilelang_install_binary(tilelang-rpc runtime-rpc "${CMAKE_INSTALL_BINDIR}"
                        "${tilelang_private_libdir}" "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${runtime_dir}/tilelang-rpc/tilelang-rpc.1"
        DESTINATION "${CMAKE_INSTALL_MANDIR}/man1" COMPONENT runtime-rpc)
