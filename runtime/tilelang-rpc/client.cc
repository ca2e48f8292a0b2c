// Part of the compiler, for tilelang.remote. TVM's client opens its own connections, by TCP or by a
// fork that reports no errors. This gives it one that Python has opened.
#include <fcntl.h>
#include <runtime/rpc/rpc_endpoint.h>
#include <sys/socket.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/ffi/reflection/registry.h>
#include <unistd.h>

#include <cerrno>

namespace tilelang::rpc {
namespace {

namespace ffi = tvm::ffi;

class SocketChannel final : public tvm::runtime::RPCChannel {
 public:
  explicit SocketChannel(int borrowed) : socket_(fcntl(borrowed, F_DUPFD_CLOEXEC, 0)) {}
  ~SocketChannel() { close(socket_); }

  size_t Send(const void* data, size_t size) final {
    return Transfer([&] { return send(socket_, data, size, MSG_NOSIGNAL); });
  }

  size_t Recv(void* data, size_t size) final {
    return Transfer([&] { return recv(socket_, data, size, 0); });
  }

 private:
  // With no backtrace, which would cost more than a call for each tensor that is freed afterwards.
  [[noreturn]] static void Fail(const char* message) { throw ffi::Error("RPCError", message, ""); }

  template <typename Call>
  size_t Transfer(Call call) {
    // A child's destructors would free its parent's tensors.
    if (getpid() != owner_) Fail("a session cannot be used in a forked child");
    ssize_t count;
    while ((count = call()) < 0 && errno == EINTR) {
      if (TVMFFIEnvCheckSignals() == 0) continue;
      // The reply that Ctrl-C has left unread would be taken for the next one's.
      shutdown(socket_, SHUT_RDWR);
      throw ffi::EnvErrorAlreadySet();
    }
    if (count <= 0) Fail("the connection to tilelang-rpc has ended");
    return count;
  }

  const int socket_;
  const pid_t owner_ = getpid();
};

ffi::Module SessionOver(int socket) {
  const auto endpoint =
      tvm::runtime::RPCEndpoint::Create(std::make_unique<SocketChannel>(socket), "tilelang-rpc", "");
  endpoint->InitRemoteSession(ffi::PackedArgs(nullptr, 0));
  return tvm::runtime::CreateRPCSessionModule(tvm::runtime::CreateClientSession(endpoint));
}

TVM_FFI_STATIC_INIT_BLOCK() { ffi::reflection::GlobalDef().def("tilelang.rpc.SessionOver", SessionOver); }

}  // namespace
}  // namespace tilelang::rpc
