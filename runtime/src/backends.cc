#include "backends.h"

#include <dlfcn.h>
#include <pthread.h>
#include <tvm/runtime/c_backend_api.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <vector>

#include "../plugins/probe.h"
#include "failure.h"

namespace tilelang {
namespace {

using tvm::runtime::DeviceAPI;

struct Backend {
  DLDeviceType type;
  const char* name;
  const char* title;
  std::vector<std::string> module_kinds;
  std::atomic<decltype(&tilelang_plugin_probe)> probe{nullptr};
  // Stays 0 until a probe finds devices.
  std::atomic<int> device_count{0};
};

// Never destroyed: the host may run kernels from its own destructors.
std::array<Backend, 2>& Backends() {
  static auto* backends = new std::array<Backend, 2>{{
      {kDLCUDA, "cuda", "CUDA", {"cuda"}},
      {kDLROCM, "rocm", "ROCm", {"hip", "hsaco"}},
  }};
  return *backends;
}

// Writers go first, or threads that call kernels without pause would keep a plug-in out forever.
pthread_rwlock_t registry_lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

Backend& BackendFor(DLDeviceType type) {
  for (Backend& backend : Backends()) {
    if (backend.type == type) return backend;
  }
  Fail("device type ", static_cast<int>(type), " is not kDLCPU, kDLCUDA or kDLROCM");
}

// Plug-ins lie beside the core library, wherever that has been moved.
std::filesystem::path PluginPath(const Backend& backend) {
  Dl_info core;
  dladdr(reinterpret_cast<void*>(&TVMBackendGetFuncFromEnv), &core);
  return std::filesystem::path(core.dli_fname)
      .replace_filename(std::string("libtilelang_plugin_") + backend.name + ".so");
}

void Load(Backend& backend) {
  if (backend.probe != nullptr) return;
  const std::filesystem::path path = PluginPath(backend);
  if (!std::filesystem::exists(path)) {
    Fail("the ", backend.title, " plug-in is not installed: install tilelang-runtime-", backend.name);
  }
  pthread_rwlock_wrlock(&registry_lock);
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  pthread_rwlock_unlock(&registry_lock);
  void* probe = plugin != nullptr ? dlsym(plugin, "tilelang_plugin_probe") : nullptr;
  if (probe == nullptr) Fail("the ", backend.title, " plug-in does not load: ", dlerror());
  backend.probe = reinterpret_cast<decltype(&tilelang_plugin_probe)>(probe);
}

Probe RunProbe(Backend& backend) {
  Load(backend);
  Probe probe;
  backend.probe.load()(&probe);
  backend.device_count = probe.device_count;
  return probe;
}

tvm::ffi::Any Attribute(DLDevice device, tvm::runtime::DeviceAttrKind kind) {
  tvm::ffi::Any value;
  UsableDevice(device)->GetAttr(device, kind, &value);
  return value;
}

}  // namespace

RegistryReader::RegistryReader() { pthread_rwlock_rdlock(&registry_lock); }
RegistryReader::~RegistryReader() { pthread_rwlock_unlock(&registry_lock); }

DLDeviceType LoadPluginFor(const std::string& module_kind) {
  for (Backend& backend : Backends()) {
    const auto& kinds = backend.module_kinds;
    if (std::find(kinds.begin(), kinds.end(), module_kind) != kinds.end()) {
      Load(backend);
      return backend.type;
    }
  }
  Fail("it holds '", module_kind, "' code, and this runtime runs CPU, CUDA and ROCm kernels");
}

int DeviceCount(DLDeviceType type) {
  if (type == kDLCPU) return 1;
  Backend& backend = BackendFor(type);
  if (backend.device_count == 0) {
    const Probe probe = RunProbe(backend);
    if (probe.device_count == 0) Fail(backend.title, " is not available: ", probe.problem);
  }
  return backend.device_count;
}

DeviceAPI* UsableDevice(DLDevice device) {
  const int count = DeviceCount(device.device_type);
  if (device.device_id < 0 || device.device_id >= count) {
    Fail("there is no device ", device.device_id, "; the last is ", count - 1);
  }
  RegistryReader reader;
  return DeviceAPI::Get(device);
}

std::string Architecture(DLDevice device) {
  if (device.device_type == kDLROCM) {
    return Attribute(device, tvm::runtime::kGcnArch).cast<std::string>();
  }
  std::string version = Attribute(device, tvm::runtime::kComputeVersion).cast<std::string>();
  version.erase(std::remove(version.begin(), version.end(), '.'), version.end());
  return "sm_" + version;
}

std::string Describe(DLDeviceType type) {
  if (type == kDLCPU) return "plug-in: none needed\n";
  Backend& backend = BackendFor(type);
  Probe probe;
  try {
    probe = RunProbe(backend);
  } catch (const std::runtime_error& error) {
    return std::string("unavailable: ") + error.what() + "\n";
  }

  const auto or_absent = [](const std::string& text) { return text.empty() ? "not found" : text; };
  std::ostringstream text;
  text << "plug-in: " << PluginPath(backend).string() << "\n"
       << "runtime: " << or_absent(probe.runtime_path) << "\n"
       << "driver: " << or_absent(probe.driver) << "\n";
  if (probe.device_count == 0) text << "unavailable: " << probe.problem << "\n";
  for (int id = 0; id < probe.device_count; ++id) {
    const DLDevice device{type, id};
    // CUDA's name comes padded with zeros.
    text << "device " << id << ": "
         << Attribute(device, tvm::runtime::kDeviceName).cast<std::string>().c_str() << ", "
         << Architecture(device) << ", "
         << (Attribute(device, tvm::runtime::kTotalGlobalMemory).cast<int64_t>() >> 20) << " MiB\n";
  }
  return text.str();
}

}  // namespace tilelang
