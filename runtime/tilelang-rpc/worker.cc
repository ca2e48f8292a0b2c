#include "worker.h"

#include <runtime/file_utils.h>
#include <runtime/rpc/rpc_endpoint.h>
#include <runtime/rpc/rpc_local_session.h>
#include <tvm/ffi/cast.h>
#include <tvm/ffi/extra/module.h>
#include <unistd.h>

#include <cstdio>
#include <set>
#include <tilelang/runtime.hpp>

#include "../src/errors.h"
#include "../src/failure.h"

namespace tilelang::rpc {
namespace {

namespace ffi = tvm::ffi;

Noticeboard* noticeboard;

[[noreturn]] void GiveUp(const std::string& reason) {
  reason.copy(noticeboard->last_words, sizeof(noticeboard->last_words) - 1);
  _exit(1);
}

class SupervisorChannel final : public tvm::runtime::RPCChannel {
 public:
  explicit SupervisorChannel(Descriptor socket) : socket_(std::move(socket)) {}

  size_t Send(const void* data, size_t size) final {
    // What a kernel printed comes before the news that it has run.
    std::fflush(stdout);
    if (!socket_.Write({static_cast<const char*>(data), size})) GiveUp("a kernel closed the worker's socket");
    return size;
  }

  size_t Recv(void* data, size_t size) final { return socket_.ReadSome(data, size); }

 private:
  Descriptor socket_;
};

class RuntimeSession final : public tvm::runtime::LocalSession {
 public:
  // Asking our runtime about a kind of device loads its plug-in, or says what is missing.
  tvm::runtime::DeviceAPI* GetDeviceAPI(DLDevice device, bool allow_missing) final {
    int32_t count = 0;
    const int status = tilelang_device_count(device.device_type, &count);
    if (device.device_id < 0 || device.device_id >= count) {
      if (allow_missing) return nullptr;
      Check(status);
      Fail("there is no device ", device.device_id, "; the last is ", count - 1);
    }
    return LocalSession::GetDeviceAPI(device, allow_missing);
  }

  // A GPU runs a kernel later. Waiting for it lays a fault or a hang on the call that caused it.
  void CallFunc(PackedFuncHandle function, ffi::PackedArgs args, const FEncodeReturn& reply) final {
    try {
      LocalSession::CallFunc(function, args, [&](ffi::PackedArgs result) {
        WaitForGpus(args);
        reply(result);
      });
    } catch (const std::exception&) {
      WaitForGpus(args);
      throw;
    }
  }

 private:
  void WaitForGpus(ffi::PackedArgs args) {
    std::set<std::pair<DLDeviceType, int32_t>> gpus;
    for (int i = 0; i < args.size(); ++i) {
      if (args[i].type_index() != kTVMFFIDLTensorPtr) continue;
      const DLDevice device = args[i].cast<DLTensor*>()->device;
      if (device.device_type != kDLCPU) gpus.emplace(device.device_type, device.device_id);
    }
    // After a fault, a GPU is of no more use to the process.
    for (const auto& [type, id] : gpus) {
      if (tilelang_synchronize({type, id}) != 0)
        GiveUp(Text("the kernel crashed on the GPU: ", tilelang_last_error()));
    }
  }
};

template <typename Body>
void Offer(const char* name, Body body) {
  ffi::Function::SetGlobal(name, ffi::Function::FromTyped(std::move(body), name), /*override=*/true);
}

// What TVM's client expects of a server.
void OfferTvmFunctions(Uploads& uploads) {
  Offer("rpc.LocalSession",
        [] { return tvm::runtime::CreateRPCSessionModule(std::make_shared<RuntimeSession>()); });
  Offer("tvm.rpc.server.upload",
        [&](std::string name, ffi::Bytes bytes) { uploads.Save(name, {bytes.data(), bytes.size()}); });
  Offer("tvm.rpc.server.download", [&](std::string name) {
    std::string bytes;
    tvm::runtime::LoadBinaryFromFile(uploads.PathOf(name), &bytes);
    return ffi::Bytes(std::move(bytes));
  });
  Offer("tvm.rpc.server.remove", [&](std::string name) { uploads.Remove(name); });
  Offer("tvm.rpc.server.listdir", [&](std::string folder) {
    if (!folder.empty() && folder != ".") Fail("there is no folder '", folder, "' among the uploads");
    return uploads.Names();
  });
  Offer("tvm.rpc.server.load_module", [&](std::string name) {
    const Module module(uploads.PathOf(name));
    return ffi::GetRef<ffi::Module>(static_cast<ffi::ModuleObj*>(static_cast<ffi::Object*>(module.handle())));
  });
}

void OfferOurFunctions() {
  Offer("tilelang.rpc.describe", [](int device_type) {
    const char* text;
    Check(tilelang_describe(static_cast<DLDeviceType>(device_type), &text));
    return std::string(text);
  });
  Offer("tilelang.rpc.set_time_limit", [](double seconds) {
    if (!(seconds >= 0)) Fail("a time limit is a number of seconds, or 0 for none, not ", seconds);
    noticeboard->time_limit = seconds;
  });
}

}  // namespace

int Work(Descriptor socket, Uploads uploads, Noticeboard& board) {
  noticeboard = &board;
  // After a GPU's fault, TVM throws from destructors.
  std::set_terminate([] {
    GiveUp("the kernel crashed: " + (std::current_exception() ? MessageOfException() : "terminated"));
  });
  // So that the lines before a crash are not lost.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  OfferTvmFunctions(uploads);
  OfferOurFunctions();

  const auto endpoint = tvm::runtime::RPCEndpoint::Create(
      std::make_unique<SupervisorChannel>(std::move(socket)), "tilelang-rpc", "");
  try {
    endpoint->ServerLoop();
  } catch (const std::exception&) {
    GiveUp("the server could not carry out a request: " + MessageOfException());
  }
  return 0;
}

}  // namespace tilelang::rpc
