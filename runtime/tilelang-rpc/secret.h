// The secret that a TCP client must know.
#ifndef TILELANG_RPC_SECRET_H_
#define TILELANG_RPC_SECRET_H_

#include <string>

namespace tilelang::rpc {

class Secret {
 public:
  // Fails when the file is open to everybody, or does not hold one word of a fit length.
  explicit Secret(const std::string& path);

  // The time that it takes tells nothing about the secret.
  bool Matches(const std::string& offered) const;

 private:
  std::string padded_;
};

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_SECRET_H_
