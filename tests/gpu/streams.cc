// Eight threads share one saxpy function, each on a stream of its own. Usage: streams KERNEL
#include <algorithm>
#include <future>
#include <iostream>
#include <tilelang/runtime.hpp>

using tilelang::Check;
using tilelang::Tensor;

constexpr DLDevice kGpu{kDLCUDA, 0};
constexpr int64_t kLength = 1 << 20;
constexpr int kRounds = 200;

Tensor Filled(float value) {
  const Tensor host = Tensor::Empty({kLength}, {kDLFloat, 32, 1});
  std::fill_n(host.data<float>(), kLength, value);
  return host.CopyTo(kGpu);
}

// The streams do not wait for the default one, so a launch on that would be read too early.
bool Accumulates(const tilelang::Function& saxpy, float alpha) {
  void* stream;
  Check(tilelang_stream_create(kGpu, &stream));
  Check(tilelang_set_stream(kGpu, stream));
  const Tensor ones = Filled(1);
  // An error that has been reported must not come back at the next launch.
  const int64_t petabyte = int64_t{1} << 50;
  DLManagedTensorVersioned* too_large;
  if (tilelang_tensor_create(&petabyte, 1, {kDLInt, 8, 1}, kGpu, &too_large) == 0) return false;
  Tensor sum = Filled(0), next = Filled(0);
  for (int round = 0; round < kRounds; ++round) {
    saxpy(alpha, ones, sum, next);
    std::swap(sum, next);
  }
  const Tensor result = sum.CopyTo({kDLCPU, 0});
  Check(tilelang_stream_destroy(kGpu, stream));
  return stream != nullptr &&
         std::count(result.data<float>(), result.data<float>() + kLength, alpha * kRounds) == kLength;
}

int main(int, char** argv) {
  const tilelang::Function saxpy = tilelang::Module(argv[1]).function();
  std::vector<std::future<bool>> threads;
  for (int id = 1; id <= 8; ++id) threads.push_back(std::async(std::launch::async, Accumulates, saxpy, id));
  return std::all_of(threads.begin(), threads.end(), [](auto& thread) { return thread.get(); }) ? 0 : 1;
}
