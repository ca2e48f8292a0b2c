#include "protocol.h"

#include <sys/utsname.h>
#include <tilelang/runtime.h>

#include <cstdlib>

#include "../src/failure.h"

namespace tilelang::rpc {
namespace {

// What RPCReference writes to.
struct PacketWriter {
  void MessageStart(uint64_t) {}
  void MessageDone() {}
  template <typename Value>
  void Write(const Value& value) {
    bytes += BytesOf(value);
  }
  void WriteArray(const char* text, size_t size) { bytes.append(text, size); }

  std::string bytes;
};

}  // namespace

ClientKey::ClientKey(std::string_view text) {
  constexpr std::string_view kPrefix = "client:", kTimeout = " -timeout=";
  if (text.substr(0, kPrefix.size()) != kPrefix) return;
  text.remove_prefix(kPrefix.size());
  const size_t option = text.find(kTimeout);
  secret = text.substr(0, option);
  if (option == text.npos) return;
  session_seconds = std::strtod(std::string(text.substr(option + kTimeout.size())).c_str(), nullptr);
}

std::string Welcome() {
  utsname system{};
  uname(&system);
  const std::string key = Text("server:tilelang-rpc ", tilelang_version(), " ", system.machine);
  return BytesOf(Greeting{tvm::runtime::kRPCMagic, static_cast<int32_t>(key.size())}) + key;
}

std::string Refusal() { return BytesOf(tvm::runtime::kRPCMismatch); }

std::string ErrorPacket(const std::string& message) {
  PacketWriter writer;
  tvm::runtime::RPCReference::ReturnException(message.c_str(), &writer);
  return writer.bytes;
}

}  // namespace tilelang::rpc
