// The host's cost of queueing a kernel, through our API or through upstream's libraries.
// See docs/measurements.md for how to build and run it.
#include <cuda_runtime_api.h>
#include <tilelang/runtime.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#ifdef UPSTREAM
#include <tvm/ffi/extra/module.h>

static TVMFFIObjectHandle Load(const char* path) {
  const auto function = *tvm::ffi::Module::LoadFromFile(path)->GetFunction("main");
  return tvm::ffi::details::ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(tvm::ffi::Function(function));
}

static int Call(TVMFFIObjectHandle function, std::vector<TVMFFIAny>& args) {
  TVMFFIAny result{};
  return TVMFFIFunctionCall(function, args.data(), args.size(), &result);
}
#else
static TVMFFIObjectHandle Load(const char* path) {
  TileLangModule module;
  TileLangFunction function = nullptr;
  if (tilelang_module_load(path, &module) || tilelang_module_function(module, nullptr, &function)) {
    std::puts(tilelang_last_error());
  }
  return function;
}

static int Call(TVMFFIObjectHandle function, std::vector<TVMFFIAny>& args) {
  return tilelang_call(function, args.data(), args.size());
}
#endif

// Usage: launch_cost saxpy|gemm KERNEL, where the GEMM's matrices are 256 by 256.
int main(int, char** argv) {
  // Short batches never fill the launch queue, so the GPU's own speed stays out of the figure.
  constexpr int kBatches = 1000, kBatchSize = 50;
  const bool gemm = std::string(argv[1]) == "gemm";
  int64_t shape[] = {256, 256}, strides[] = {gemm ? 256 : 1, 1};
  DLTensor tensors[3];
  std::vector<TVMFFIAny> args;
  if (!gemm) args.push_back(tilelang_arg_float(2));
  for (DLTensor& tensor : tensors) {
    tensor = {nullptr, {kDLCUDA, 0}, gemm ? 2 : 1, {kDLFloat, uint8_t(gemm ? 16 : 32), 1}, shape, strides, 0};
    cudaMalloc(&tensor.data, 256 * 256 * 2);
    args.push_back(tilelang_arg_tensor(&tensor));
  }

  const TVMFFIObjectHandle function = Load(argv[2]);
  std::vector<double> nanoseconds;
  for (int batch = 0; batch < kBatches; ++batch) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < kBatchSize; ++call) {
      if (Call(function, args) != 0) return std::puts("the call failed"), 1;
    }
    nanoseconds.push_back(double((std::chrono::steady_clock::now() - start).count()) / kBatchSize);
    if (cudaDeviceSynchronize() != cudaSuccess) return std::puts("the kernel failed"), 1;
  }
  std::sort(nanoseconds.begin(), nanoseconds.end());
  std::printf("%.0f\n", nanoseconds[kBatches / 2]);
}
