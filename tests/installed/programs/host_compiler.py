"""Print the host compiler that the JIT gives nvcc, as it compiles a kernel with it."""

import tilelang
from tilelang.contrib import nvcc

with tilelang.tvm.target.Target({"kind": "cuda", "arch": "sm_90a"}):
    assert nvcc.compile_cuda("__global__ void nothing() {}", target_format="cubin")
print(nvcc.get_nvcc_host_compiler())
