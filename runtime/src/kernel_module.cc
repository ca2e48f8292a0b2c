#include "kernel_module.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <tvm/runtime/c_backend_api.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <mutex>
#include <system_error>

#include "backends.h"
#include "failure.h"
#include "kernel_file.h"

namespace tilelang {
namespace {

namespace ffi = tvm::ffi;

// A kernel names no library, so it finds the runtime only in the global scope. We are not there
// when our user was opened with RTLD_LOCAL.
void ExposeRuntimeToKernels() {
  for (void* function :
       {reinterpret_cast<void*>(&TVMBackendGetFuncFromEnv), reinterpret_cast<void*>(&TVMFFIFunctionCall)}) {
    Dl_info library;
    dladdr(function, &library);
    if (dlopen(library.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL) == nullptr) Fail(dlerror());
  }
}

// The loader reuses a library that was opened under the same name, and descriptors' numbers
// recur. So each load spells the path its own way, with a serial number written in slashes.
std::string UnusedNameOf(int descriptor) {
  static std::atomic<uint64_t> loads{0};
  std::string name = std::filesystem::canonical("/proc/self").string() + "/fd/";
  for (uint64_t serial = ++loads; serial != 0; serial >>= 1) name += serial & 1 ? ".//" : "./";
  return name + std::to_string(descriptor);
}

// A kernel keeps pointers to its module in static variables, so two modules cannot share one
// mapping. A private copy also survives the file being replaced or overwritten.
ffi::Module LoadPrivateCopy(const std::string& bytes) {
  const std::unique_ptr<FILE, int (*)(FILE*)> copy(fdopen(memfd_create("tilelang-kernel", MFD_CLOEXEC), "w"),
                                                   fclose);
  if (!copy || fwrite(bytes.data(), bytes.size(), 1, copy.get()) != 1 || fflush(copy.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "copying it to memory");
  }
  const std::string name = UnusedNameOf(fileno(copy.get()));

  // tvm-ffi binds lazily, which would end the process at the first call of a missing symbol.
  const std::unique_ptr<void, int (*)(void*)> bound(dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL), dlclose);
  if (!bound) {
    const std::string reason = dlerror();
    Fail(reason.rfind(name + ": ", 0) == 0 ? reason.substr(name.size() + 2) : reason);
  }
  RegistryReader reader;
  return ffi::Function::GetGlobalRequired("ffi.Module.load_from_file.so")(name, "so").cast<ffi::Module>();
}

}  // namespace

ffi::Module KernelModule::Load(const std::string& path) {
  static std::once_flag exposed;
  std::call_once(exposed, ExposeRuntimeToKernels);

  KernelFile file = ReadKernelFile(path);
  DLDeviceType device_type = kDLCPU;
  for (const std::string& kind : file.module_kinds) device_type = LoadPluginFor(kind);
  return ffi::Module(ffi::make_object<KernelModule>(LoadPrivateCopy(file.bytes),
                                                    std::move(file.function_names), device_type));
}

KernelModule::KernelModule(ffi::Module library, std::vector<std::string> names, DLDeviceType device_type)
    : library_(std::move(library)), names_(std::move(names)), device_type_(device_type) {
  for (const std::string& name : names_) name_pointers_.push_back(name.c_str());
}

}  // namespace tilelang
