#include "backends.h"

#include <dlfcn.h>
#include <pthread.h>
#include <tvm/runtime/c_backend_api.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "../plugins/probe.h"
#include "failure.h"
#include "locks.h"

namespace tilelang {
namespace {

using tvm::runtime::DeviceAPI;

struct Backend {
  DLDeviceType type;
  const char* name;
  const char* title;
  const char* remedy;
  std::array<std::string_view, 2> module_kinds;
  std::atomic<decltype(&tilelang_plugin_probe)> probe{nullptr};
  std::atomic<decltype(Probe::output_pool)> output_pool{nullptr};
  // Stays 0 until a probe finds devices.
  std::atomic<int> device_count{0};
  std::atomic<int> probes_under_way{0};
  bool is_inherited = false;
};

// They have no destructors: the host may run kernels from its own.
Backend backends[] = {
    {kDLCUDA, "cuda", "CUDA", "install tilelang-runtime-cuda", {"cuda"}},
    {kDLROCM, "rocm", "ROCm", "install tilelang-runtime-rocm", {"hip", "hsaco"}},
    {kDLOpenCL,
     "opencl",
     "OpenCL",
     "install tilelang-runtime-opencl, from a build --with opencl",
     {"opencl"}},
};

__attribute__((constructor)) void MarkInheritedAtFork() {
  pthread_atfork(nullptr, nullptr, [] {
    for (Backend& backend : backends)
      backend.is_inherited = backend.device_count + backend.probes_under_way > 0;
  });
}

Backend& BackendFor(DLDeviceType type) {
  for (Backend& backend : backends) {
    if (backend.type == type) return backend;
  }
  Fail("device type ", static_cast<int>(type), " is not kDLCPU, kDLCUDA, kDLROCM or kDLOpenCL");
}

// Plug-ins lie beside the core library, wherever that has been moved.
std::string PluginPath(const char* name) {
  Dl_info core;
  dladdr(reinterpret_cast<void*>(&TVMBackendGetFuncFromEnv), &core);
  const std::string_view path = core.dli_fname;
  return Text(path.substr(0, path.rfind('/') + 1), "libtilelang_plugin_", name, ".so");
}

// Gives the address of `symbol`, which is looked for in the libraries that it needs too.
__attribute__((cold, noinline)) void* OpenPlugin(const char* name, const char* title, const char* remedy,
                                                 const char* symbol) {
  const std::string path = PluginPath(name);
  if (access(path.c_str(), F_OK) != 0) Fail("the ", title, " plug-in is not installed: ", remedy);
  const Alone alone;
  void* plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = plugin != nullptr ? dlsym(plugin, symbol) : nullptr;
  if (address == nullptr) Fail("the ", title, " plug-in does not load: ", dlerror());
  return address;
}

void Load(Backend& backend) {
  if (backend.probe != nullptr) return;
  void* probe = OpenPlugin(backend.name, backend.title, backend.remedy, "tilelang_plugin_probe");
  backend.probe = reinterpret_cast<decltype(&tilelang_plugin_probe)>(probe);
}

Probe RunProbe(Backend& backend) {
  RequireNotInherited(backend.type);
  Load(backend);
  Probe probe;
  ++backend.probes_under_way;
  backend.probe.load()(&probe);
  backend.output_pool = probe.output_pool;
  backend.device_count = probe.device_count;
  --backend.probes_under_way;
  return probe;
}

tvm::ffi::Any Attribute(DLDevice device, tvm::runtime::DeviceAttrKind kind) {
  tvm::ffi::Any value;
  UsableDevice(device)->GetAttr(device, kind, &value);
  return value;
}

}  // namespace

DLDeviceType LoadPluginFor(const std::string& module_kind) {
  for (Backend& backend : backends) {
    const auto& kinds = backend.module_kinds;
    if (!module_kind.empty() && std::find(kinds.begin(), kinds.end(), module_kind) != kinds.end()) {
      Load(backend);
      return backend.type;
    }
  }
  Fail("it holds '", module_kind, "' code, and this runtime runs CPU, CUDA, ROCm and OpenCL kernels");
}

void LoadBlasIfCalledBy(std::string_view kernel) {
  // A kernel asks for such a function by its name.
  constexpr std::string_view kPrefix = "tvm.contrib.cblas.";
  if (memmem(kernel.data(), kernel.size(), kPrefix.data(), kPrefix.size()) == nullptr) return;
  OpenPlugin("blas", "BLAS", "build the packages --with blas", "cblas_sgemm");
}

int DeviceCount(DLDeviceType type) {
  if (type == kDLCPU) return 1;
  Backend& backend = BackendFor(type);
  RequireNotInherited(type);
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
  return DeviceAPI::Get(device);
}

Architecture ArchitectureOf(DLDevice device) {
  UsableDevice(device);
  if (device.device_type == kDLCPU) return Architecture("cpu");
  // Its kernels are source, which runs on any device.
  if (device.device_type == kDLOpenCL) return Architecture("opencl");
  if (device.device_type == kDLROCM) {
    // Without the settings that follow the name, as in gfx942:sramecc+:xnack-.
    const auto name = Attribute(device, tvm::runtime::kGcnArch).cast<std::string>();
    return Architecture(name.substr(0, name.find(':')));
  }
  std::string version = Attribute(device, tvm::runtime::kComputeVersion).cast<std::string>();
  version.erase(std::remove(version.begin(), version.end(), '.'), version.end());
  return Architecture("sm_" + version);
}

OutputPool* OutputPoolOf(DLDevice device) {
  UsableDevice(device);
  if (device.device_type == kDLCPU) return nullptr;
  const auto output_pool = BackendFor(device.device_type).output_pool.load();
  return output_pool != nullptr ? output_pool(device.device_id) : nullptr;
}

bool IsInherited(DLDeviceType type) {
  return std::any_of(std::begin(backends), std::end(backends),
                     [&](const Backend& backend) { return backend.type == type && backend.is_inherited; });
}

void RequireNotInherited(DLDeviceType type) {
  if (!IsInherited(type)) return;
  Fail(BackendFor(type).title,
       " cannot be used in the child of a process that had used it: fork before the first "
       "use, or start the child with exec, as Python's spawn does");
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
  text << "plug-in: " << PluginPath(backend.name) << "\n"
       << "runtime: " << or_absent(probe.runtime_path) << "\n"
       << "driver: " << or_absent(probe.driver) << "\n";
  if (probe.device_count == 0) text << "unavailable: " << probe.problem << "\n";
  for (int id = 0; id < probe.device_count; ++id) {
    const DLDevice device{type, id};
    // CUDA's name comes padded with zeros.
    text << "device " << id << ": "
         << Attribute(device, tvm::runtime::kDeviceName).cast<std::string>().c_str() << ", "
         << ArchitectureOf(device).name() << ", "
         << (Attribute(device, tvm::runtime::kTotalGlobalMemory).cast<int64_t>() >> 20) << " MiB\n";
  }
  return text.str();
}

}  // namespace tilelang
