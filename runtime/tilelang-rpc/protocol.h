// The little of TVM's RPC protocol that is needed outside its endpoint: the greeting, and the
// outside of a packet. TVM sends numbers in little-endian order, which is our hosts' own.
#ifndef TILELANG_RPC_PROTOCOL_H_
#define TILELANG_RPC_PROTOCOL_H_

#include <runtime/rpc/rpc_endpoint.h>

#include <string>
#include <string_view>

namespace tilelang::rpc {

using tvm::runtime::RPCCode;

// Each side starts with this, and then its key.
struct Greeting {
  static constexpr int32_t kLongestKey = 512;

  int32_t magic;
  int32_t key_size;

  bool IsValid() const {
    return magic == tvm::runtime::kRPCMagic && key_size >= 0 && key_size <= kLongestKey;
  }
};

// What tvm.rpc.connect makes of its `key` and `session_timeout`.
struct ClientKey {
  explicit ClientKey(std::string_view text);

  std::string secret;
  // 0 for no limit.
  double session_seconds = 0;
};

struct __attribute__((packed)) PacketHead {
  // Of the code and the body.
  uint64_t size;
  RPCCode code;

  uint64_t body_size() const { return size - sizeof(RPCCode); }
};

template <typename Value>
std::string BytesOf(const Value& value) {
  return std::string(reinterpret_cast<const char*>(&value), sizeof(value));
}

// Our answers to a greeting.
std::string Welcome();
std::string Refusal();

// A reply that the client raises as an RPCError.
std::string ErrorPacket(const std::string& message);

// In front of a message, it makes that an RPCSessionTimeoutError.
constexpr const char* kTimeoutPrefix = "RPCSessionTimeoutError: ";

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_PROTOCOL_H_
