// tilelang-run: runs an exported kernel on .npy files. It uses only the public API.
#include <getopt.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "../src/failure.h"
#include "npy.h"
#include "operand.h"

namespace tilelang {
namespace {

constexpr DLDevice kHost{kDLCPU, 0};
constexpr int kUsageStatus = 2;
constexpr const char* kUsage = R"(Usage: tilelang-run [OPTION]... KERNEL [ARGUMENT]...
       tilelang-run --info
Run a kernel exported from TileLang. Arguments follow the kernel's parameters:
  a.npy, a.npy@bfloat16   an input, with its type where NumPy has none for it
  c.npy=float16:128x64    an output, which starts as zeros
  c.npy=old.npy           an output, which starts as old.npy
  42, 0.5                 a number; put -- before the first negative one

  -o, --output FILE       save the next output of a kernel compiled with out_idx
  -f, --function NAME     run this function instead of the entry point
  -d, --device N          run on GPU number N instead of 0
  -t, --time N            then run it N more times, and print the mean time
  -l, --list              list the kernel's functions
  -i, --info              show the plug-ins, drivers and devices
  -h, --help              show this text
  -V, --version           show the version
)";

struct Options {
  std::vector<std::string> positional;
  std::vector<std::string> outputs;
  const char* function = nullptr;
  int32_t device = 0;
  int32_t timed_runs = 0;
  bool list = false;
};

int32_t Count(const char* option, const std::string& text, int32_t least) {
  const std::optional<int64_t> value = ParseInteger(text);
  if (!value || *value < least || *value > INT32_MAX) {
    Fail(option, " takes a whole number from ", least, ", not '", text, "'");
  }
  return static_cast<int32_t>(*value);
}

void PrintInfo() {
  std::cout << "TileLang runtime " << tilelang_version() << "\n";
  for (const auto& [name, type] : {std::pair{"cpu", kDLCPU}, {"cuda", kDLCUDA}, {"rocm", kDLROCM}}) {
    const char* text;
    Check(tilelang_describe(type, &text));
    std::cout << name << "\n";
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) std::cout << "  " << line << "\n";
  }
}

void Run(const Module& module, const Options& options) {
  const Function function = module.function(options.function);
  const DLDevice device{module.device_type(), options.device};
  Synchronize(device);

  std::vector<Operand> operands;
  std::vector<TVMFFIAny> args;
  for (size_t i = 1; i < options.positional.size(); ++i) {
    args.push_back(operands.emplace_back(ParseOperand(options.positional[i], device)).arg);
  }
  const auto call = [&] {
    if (!options.outputs.empty()) return function.CallAllocating(args, device, options.outputs.size());
    Check(tilelang_call(function.handle(), args.data(), args.size()));
    return std::vector<Tensor>();
  };

  const std::vector<Tensor> allocated = call();
  Synchronize(device);
  for (size_t i = 0; i < allocated.size(); ++i) WriteNpy(options.outputs[i], allocated[i].CopyTo(kHost));
  for (const Operand& operand : operands) {
    if (!operand.output_path.empty()) WriteNpy(operand.output_path, operand.tensor->CopyTo(kHost));
  }

  if (options.timed_runs == 0) return;
  const auto start = std::chrono::steady_clock::now();
  for (int32_t run = 0; run < options.timed_runs; ++run) call();
  Synchronize(device);
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << std::fixed << std::setprecision(3) << elapsed.count() / options.timed_runs
            << " us per call, mean of " << options.timed_runs << "\n";
}

int Main(int argc, char** argv) {
  static const option kOptions[] = {
      {"output", required_argument, nullptr, 'o'},
      {"function", required_argument, nullptr, 'f'},
      {"device", required_argument, nullptr, 'd'},
      {"time", required_argument, nullptr, 't'},
      {"list", no_argument, nullptr, 'l'},
      {"info", no_argument, nullptr, 'i'},
      {"help", no_argument, nullptr, 'h'},
      {"version", no_argument, nullptr, 'V'},
      {},
  };
  Options options;
  for (int letter; (letter = getopt_long(argc, argv, "o:f:d:t:lihV", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'o':
        options.outputs.push_back(optarg);
        break;
      case 'f':
        options.function = optarg;
        break;
      case 'd':
        options.device = Count("--device", optarg, 0);
        break;
      case 't':
        options.timed_runs = Count("--time", optarg, 1);
        break;
      case 'l':
        options.list = true;
        break;
      case 'i':
        PrintInfo();
        return 0;
      case 'h':
        std::cout << kUsage;
        return 0;
      case 'V':
        std::cout << "tilelang-run " << tilelang_version() << "\n";
        return 0;
      default:
        std::cerr << "Try 'tilelang-run --help'.\n";
        return kUsageStatus;
    }
  }
  options.positional.assign(argv + optind, argv + argc);
  if (options.positional.empty()) {
    std::cerr << kUsage;
    return kUsageStatus;
  }

  const Module module(options.positional.front());
  if (options.list) {
    for (const std::string& name : module.function_names()) std::cout << name << "\n";
  } else {
    Run(module, options);
  }
  return 0;
}

}  // namespace
}  // namespace tilelang

int main(int argc, char** argv) {
  try {
    return tilelang::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "tilelang-run: " << error.what() << "\n";
    return 1;
  }
}
