// tilelang-run: runs an exported kernel on .npy files. It uses only the public API.
#include <getopt.h>

#include <chrono>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "../formats/json.h"
#include "../src/failure.h"
#include "npy.h"
#include "operand.h"
#include "paths.h"

namespace tilelang {
namespace {

constexpr DLDevice kHost{kDLCPU, 0};
constexpr std::pair<const char*, DLDeviceType> kDeviceTypes[] = {
    {"cpu", kDLCPU}, {"cuda", kDLCUDA}, {"rocm", kDLROCM}};
constexpr int kUsageStatus = 2;
constexpr const char* kUsage = R"(Usage: tilelang-run [OPTION]... FILE [ARGUMENT]...
       tilelang-run --list [--json] FILE
       tilelang-run --info
Run a TileLang kernel from a library, or from a file of its own.
Arguments follow the kernel's parameters:
  a.npy, a.npy@bfloat16   an input, with its type where NumPy has none for it
  c.npy=float16:128x64    an output, which starts as zeros
  c.npy=old.npy           an output, which starts as old.npy
  42, 0.5                 a number; put -- before the first negative one

  -o, --output FILE       have the next output allocated, and save it; give one
                          for each output, and leave those out of the arguments
  -f, --function NAME     the kernel to run, when the file has several
  -d, --device DEVICE     cpu, cuda, rocm, cuda:1, or just a GPU's number
  -t, --time N            then run it N more times, and print the mean time
  -l, --list              list the file's functions, and check it for damage
  -j, --json              with --list, give their signatures too, as JSON
  -i, --info              show the plug-ins, drivers and devices
  -h, --help              show this text
  -V, --version           show the version
)";

struct Options {
  std::vector<std::string> positional;
  std::vector<std::string> outputs;
  const char* function = nullptr;
  std::optional<DLDeviceType> device_type;
  int32_t device_id = 0;
  int32_t timed_runs = 0;
  bool list = false;
  bool json = false;
};

int32_t Count(const char* option, const std::string& text, int32_t least) {
  const std::optional<int64_t> value = ParseInteger(text);
  if (!value || *value < least || *value > INT32_MAX) {
    Fail(option, " takes a whole number from ", least, ", not '", text, "'");
  }
  return static_cast<int32_t>(*value);
}

void ParseDevice(const std::string& text, Options* options) {
  const size_t colon = text.find(':');
  for (const auto& [name, type] : kDeviceTypes) {
    if (text.substr(0, colon) != name) continue;
    options->device_type = type;
    options->device_id = colon == std::string::npos ? 0 : Count("--device", text.substr(colon + 1), 0);
    return;
  }
  if (!ParseInteger(text)) Fail("--device takes cpu, cuda, rocm, cuda:N, rocm:N or N, not '", text, "'");
  options->device_id = Count("--device", text, 0);
}

void List(const Options& options) {
  const char* json;
  Check(tilelang_file_signatures(options.positional.front().c_str(), &json));
  if (options.json) {
    std::cout << json << "\n";
    return;
  }
  for (const Json& name : Json::Parse(json).AsObject()["functions"].AsArray(SIZE_MAX, "functions")) {
    std::cout << name.AsString() << "\n";
  }
}

void RefuseOverwriting(const Options& options, const std::vector<Operand>& operands) {
  std::vector<std::string> inputs{options.positional.front()}, outputs = options.outputs;
  for (const Operand& operand : operands) {
    if (!operand.input_path.empty()) inputs.push_back(operand.input_path);
    if (!operand.output_path.empty()) outputs.push_back(operand.output_path);
  }
  for (auto output = outputs.begin(); output != outputs.end(); ++output) {
    if (IsSpecialFile(*output)) continue;
    for (const std::string& input : inputs) {
      if (IsSameFile(*output, input)) Fail("the output ", *output, " would overwrite the input ", input);
    }
    for (auto earlier = outputs.begin(); earlier != output; ++earlier) {
      if (IsSameFile(*output, *earlier)) Fail("two outputs would be saved as ", *output);
    }
  }
}

void PrintInfo() {
  std::cout << "TileLang runtime " << tilelang_version() << "\n";
  for (const auto& [name, type] : kDeviceTypes) {
    const char* text;
    Check(tilelang_describe(type, &text));
    std::cout << name << "\n";
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) std::cout << "  " << line << "\n";
  }
}

void Run(const Options& options) {
  const Module module(options.positional.front());
  const Function function = module.function(options.function);
  const DLDevice device{options.device_type ? *options.device_type : module.device_type(), options.device_id};
  Synchronize(device);

  std::vector<Operand> operands;
  std::vector<TVMFFIAny> args;
  for (size_t i = 1; i < options.positional.size(); ++i) {
    args.push_back(operands.emplace_back(ParseOperand(options.positional[i], device)).arg);
  }
  RefuseOverwriting(options, operands);
  const auto call = [&] {
    if (!options.outputs.empty()) return function.CallAllocating(args, device, options.outputs.size());
    Check(tilelang_call(function.handle(), args.data(), args.size()));
    return std::vector<Tensor>();
  };

  std::vector<Tensor> allocated = call();
  Synchronize(device);
  for (size_t i = 0; i < allocated.size(); ++i) WriteNpy(options.outputs[i], allocated[i].CopyTo(kHost));
  for (const Operand& operand : operands) {
    if (!operand.output_path.empty()) WriteNpy(operand.output_path, operand.tensor->CopyTo(kHost));
  }

  if (options.timed_runs == 0) return;
  // Were they kept, the first timed call would wait for the driver to allocate others.
  allocated.clear();
  const auto start = std::chrono::steady_clock::now();
  for (int32_t run = 0; run < options.timed_runs; ++run) call();
  Synchronize(device);
  const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
  std::cout << std::fixed << std::setprecision(3) << elapsed.count() / options.timed_runs
            << " us per call, mean of " << options.timed_runs << "\n";
}

int Main(int argc, char** argv) {
  static const option kOptions[] = {
      {"output", required_argument, nullptr, 'o'}, {"function", required_argument, nullptr, 'f'},
      {"device", required_argument, nullptr, 'd'}, {"time", required_argument, nullptr, 't'},
      {"list", no_argument, nullptr, 'l'},         {"json", no_argument, nullptr, 'j'},
      {"info", no_argument, nullptr, 'i'},         {"help", no_argument, nullptr, 'h'},
      {"version", no_argument, nullptr, 'V'},      {},
  };
  Options options;
  for (int letter; (letter = getopt_long(argc, argv, "o:f:d:t:ljihV", kOptions, nullptr)) != -1;) {
    switch (letter) {
      case 'o':
        options.outputs.push_back(optarg);
        break;
      case 'f':
        options.function = optarg;
        break;
      case 'd':
        ParseDevice(optarg, &options);
        break;
      case 't':
        options.timed_runs = Count("--time", optarg, 1);
        break;
      case 'l':
        options.list = true;
        break;
      case 'j':
        options.json = true;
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
  if (options.positional.empty() || (options.json && !options.list)) {
    std::cerr << kUsage;
    return kUsageStatus;
  }

  options.list ? List(options) : Run(options);
  return 0;
}

}  // namespace
}  // namespace tilelang

int main(int argc, char** argv) {
  try {
    const int status = tilelang::Main(argc, argv);
    if (!std::cout.flush()) tilelang::Fail("cannot write to the standard output");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "tilelang-run: " << error.what() << "\n";
    return 1;
  }
}
