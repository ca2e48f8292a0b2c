// The process that runs a client's calls: TVM's RPC endpoint, over our runtime.
#ifndef TILELANG_RPC_WORKER_H_
#define TILELANG_RPC_WORKER_H_

#include <atomic>

#include "system.h"
#include "uploads.h"

namespace tilelang::rpc {

// What a worker tells its supervisor, in memory that they share.
struct Noticeboard {
  // In seconds, or 0 for none.
  std::atomic<double> time_limit;
  // Why the worker gave up, if it did.
  char last_words[2048];
};

// Answers requests until the supervisor closes `socket`.
int Work(Descriptor socket, Uploads uploads, Noticeboard& board);

}  // namespace tilelang::rpc

#endif  // TILELANG_RPC_WORKER_H_
