#include "operand.h"

#include <charconv>
#include <cstring>
#include <filesystem>
#include <sstream>

#include "../src/failure.h"
#include "npy.h"

namespace tilelang {
namespace {

// A file's name may hold any of the characters that the syntax uses, so a real file comes first.
bool IsFile(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

template <typename Number>
std::optional<Number> ParseNumber(const std::string& text) {
  Number value;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

Tensor FromFile(const std::string& text) {
  const size_t at = text.rfind('@');
  if (IsFile(text) || at == std::string::npos) return ReadNpy(text, std::nullopt);
  return ReadNpy(text.substr(0, at), ParseDataType(text.substr(at + 1)));
}

Tensor Zeros(const std::string& dtype, const std::string& extents) {
  std::vector<int64_t> shape;
  std::istringstream parts(extents);
  for (std::string part; std::getline(parts, part, 'x');) {
    const std::optional<int64_t> extent = ParseInteger(part);
    if (!extent) Fail("'", extents, "' is not a shape such as 128x64");
    shape.push_back(*extent);
  }
  const Tensor tensor = Tensor::Empty(shape, ParseDataType(dtype));
  std::memset(tensor.data<char>(), 0, ByteSize(tensor));
  return tensor;
}

Tensor InitialOutput(const std::string& text) {
  const size_t colon = text.find(':');
  if (IsFile(text) || colon == std::string::npos) return FromFile(text);
  return Zeros(text.substr(0, colon), text.substr(colon + 1));
}

}  // namespace

std::optional<int64_t> ParseInteger(const std::string& text) { return ParseNumber<int64_t>(text); }

Operand ParseOperand(const std::string& text, DLDevice device) {
  if (const auto integer = ParseInteger(text)) return {Arg(*integer), {}, {}};
  if (const auto real = ParseNumber<double>(text)) return {Arg(*real), {}, {}};

  const size_t equals = IsFile(text) ? std::string::npos : text.rfind('=');
  const bool is_output = equals != std::string::npos;
  if (equals == 0) Fail("'", text, "' names no output file");
  Tensor tensor = is_output ? InitialOutput(text.substr(equals + 1)) : FromFile(text);
  if (device.device_type != kDLCPU) tensor = tensor.CopyTo(device);
  return {Arg(tensor), tensor, is_output ? text.substr(0, equals) : ""};
}

}  // namespace tilelang
