// Serving over TCP.
#ifndef TILELANG_RPC_LISTENER_H_
#define TILELANG_RPC_LISTENER_H_

#include <string>

#include "connection.h"
#include "secret.h"

namespace tilelang::rpc {

// Listens at HOST:PORT, and gives each client that knows the secret processes of its own.
[[noreturn]] void Listen(const std::string& address, const Secret& secret, const Limits& limits);

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_LISTENER_H_
