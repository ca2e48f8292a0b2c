// One client's connection. A supervisor passes packets between the client and a worker, and runs
// nothing that it is sent. So it can say what became of the worker, whatever a kernel does.
#ifndef TILELANG_RPC_CONNECTION_H_
#define TILELANG_RPC_CONNECTION_H_

#include <cstdint>

#include "system.h"

namespace tilelang::rpc {

struct Limits {
  // 0 is no limit.
  double call_seconds = 100;
  double session_seconds = 0;
  uint64_t upload_bytes = uint64_t{1} << 30;
};

struct Client {
  Descriptor input;
  Descriptor output;
};

// Both serve the client until it leaves, and return an exit status.

// For a client that has been let in, and is waiting for the answer to its greeting.
int ServeAdmitted(Client client, const Limits& limits);

// For whoever started us. TVM's client for pipes sends no greeting, so it is optional.
int ServeParent(Client client, Limits limits);

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_CONNECTION_H_
