#ifndef TILELANG_SRC_FAILURE_H_
#define TILELANG_SRC_FAILURE_H_

#include <sstream>
#include <stdexcept>

namespace tilelang {

// Not a tvm::ffi::Error, which spends tens of milliseconds on a backtrace that nobody reads.
template <typename... Parts>
[[noreturn]] void Fail(const Parts&... parts) {
  std::ostringstream message;
  (message << ... << parts);
  throw std::runtime_error(message.str());
}

}  // namespace tilelang

#endif  // TILELANG_SRC_FAILURE_H_
