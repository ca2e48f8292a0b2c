#!/bin/bash
# Compares the cost of a launch through our API and through the libraries of upstream's wheel.
# The kernels are the wheel's own exports. Run it on a host with a Hopper GPU, nvcc and g++.
#
# Usage: launch_cost.sh PREFIX WHEEL_DIR
#   PREFIX     our runtime and its development files, such as runtime/usr of the GPU test bundle
#   WHEEL_DIR  from: pip install --no-deps --target WHEEL_DIR tilelang apache-tvm-ffi z3-solver
set -euo pipefail
here=$(dirname "$(realpath "$0")")
prefix=$(realpath "$1")
wheel=$(realpath "$2")
cuda=${CUDA_HOME:-/usr/local/cuda}
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

PYTHONPATH=$wheel:$here/../examples TILELANG_CACHE_DIR=cache python3 - >&2 <<'PYTHON'
import kernels, tilelang
for name, program in {"saxpy": kernels.saxpy(), "gemm": kernels.gemm(256, 256, 256)}.items():
    tilelang.compile(program, target={"kind": "cuda", "arch": "sm_90a"}).export_library(f"{name}.so")
PYTHON

build() {
    g++ -std=c++17 -O2 "$here/launch_cost.cc" -I"$prefix/include" -I"$prefix/include/tilelang-tvm-ffi" \
        -I"$cuda/include" -L"$cuda/lib64" -Wl,-rpath,"$cuda/lib64" -lcudart "$@"
}
build -o ours -L"$prefix/lib64" -Wl,-rpath,"$prefix/lib64" -ltilelang_runtime
build -o upstream -DUPSTREAM -Wl,--no-as-needed,--allow-shlib-undefined \
    -L"$wheel/tilelang/lib" -L"$wheel/tvm_ffi/lib" -Wl,-rpath,"$wheel/tilelang/lib:$wheel/tvm_ffi/lib" \
    -ltvm_ffi -ltvm_runtime -ltilelang

for kernel in saxpy gemm; do
    for _ in $(seq 31); do
        for side in ours upstream; do taskset -c 1 "./$side" $kernel "./$kernel.so" >>"$side.$kernel"; done
    done
    for side in ours upstream; do
        echo "$kernel, $side, quartiles of ns per launch:" $(sort -n "$side.$kernel" | sed -n '8p;16p;24p')
    done
done
