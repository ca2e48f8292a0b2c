#include "shared_object.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <tvm/ffi/function.h>
#include <tvm/runtime/c_backend_api.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <system_error>

#include "backends.h"
#include "failure.h"
#include "locks.h"

namespace tilelang {
namespace {

// A kernel names no library, so it finds the runtime only in the global scope. We are not there
// when our user was opened with RTLD_LOCAL.
void ExposeRuntimeToKernels() {
  for (void* function :
       {reinterpret_cast<void*>(&TVMBackendGetFuncFromEnv), reinterpret_cast<void*>(&TVMFFIFunctionCall)}) {
    Dl_info library;
    dladdr(function, &library);
    void* handle = dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
    if (handle == nullptr) Fail(dlerror());
    dlclose(handle);
  }
}

// The loader reuses a library that was opened under the same name, and descriptors' numbers
// recur. So each load spells the path its own way, with a serial number written in slashes.
std::string UnusedNameOf(int descriptor) {
  static std::atomic<uint64_t> loads{0};
  // A debugger would take /proc/self for itself.
  char process[32] = {};
  if (readlink("/proc/self", process, sizeof(process) - 1) < 0) Fail("/proc is not mounted");
  std::string name = Text("/proc/", process, "/fd/");
  for (uint64_t serial = ++loads; serial != 0; serial >>= 1) name += serial & 1 ? ".//" : "./";
  return name + std::to_string(descriptor);
}

}  // namespace

// A kernel keeps pointers to its module in static variables, so two modules cannot share one
// mapping. A private copy also survives the file being replaced or overwritten.
SharedObject::SharedObject(const KernelFile& file) : handle_(nullptr, dlclose) {
  ExposeRuntimeToKernels();
  for (const std::string& kind : file.module_kinds) device_type_ = LoadPluginFor(kind);
  LoadBlasIfCalledBy(file.bytes);

  const std::unique_ptr<FILE, int (*)(FILE*)> copy(fdopen(memfd_create("tilelang-kernel", MFD_CLOEXEC), "w"),
                                                   fclose);
  if (!copy || fwrite(file.bytes.data(), file.bytes.size(), 1, copy.get()) != 1 || fflush(copy.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "copying it to memory");
  }
  const std::string name = UnusedNameOf(fileno(copy.get()));

  // tvm-ffi binds lazily, which would end the process at the first call of a missing symbol.
  handle_.reset(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (!handle_) {
    const std::string reason = dlerror();
    Fail(reason.rfind(name + ": ", 0) == 0 ? reason.substr(name.size() + 2) : reason);
  }
  EndOpenMpThreadsAtFork(handle_.get());
  module_ = tvm::ffi::Function::GetGlobalRequired("ffi.Module.load_from_file.so")(name, "so");
}

TVMFFISafeCallType SharedObject::Function(const std::string& name) const {
  void* function = dlsym(handle_.get(), Text(kFunctionPrefix, name).c_str());
  if (function == nullptr) Fail("it has no function '", name, "'");
  return reinterpret_cast<TVMFFISafeCallType>(function);
}

}  // namespace tilelang
