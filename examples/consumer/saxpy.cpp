// Runs a saxpy kernel on whichever device it was exported for.
#include <algorithm>
#include <iostream>
#include <tilelang/runtime.hpp>

using tilelang::Tensor;

Tensor Upload(const std::vector<float>& values, DLDevice device) {
  const Tensor host = Tensor::Empty({static_cast<int64_t>(values.size())}, {kDLFloat, 32, 1});
  std::copy(values.begin(), values.end(), host.data<float>());
  return host.CopyTo(device);
}

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " KERNEL\n";
    return 2;
  }
  const tilelang::Module module(argv[1]);
  const DLDevice device{module.device_type(), 0};

  const Tensor out = Upload({0, 0, 0, 0}, device);
  module.function("saxpy")(2.0, Upload({1, 2, 3, 4}, device), Upload({10, 20, 30, 40}, device), out);

  const Tensor result = out.CopyTo({kDLCPU, 0});
  const float* values = result.data<float>();
  std::cout << values[0] << " " << values[1] << " " << values[2] << " " << values[3] << "\n";
} catch (const tilelang::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
