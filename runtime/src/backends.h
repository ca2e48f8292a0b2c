// The GPU plug-ins: finding them, loading them on demand, and asking what they can reach.
#ifndef TILELANG_SRC_BACKENDS_H_
#define TILELANG_SRC_BACKENDS_H_

#include <dlpack/dlpack.h>
#include <tvm/runtime/device_api.h>

#include <string>

namespace tilelang {

// Loading a plug-in writes to tvm-ffi's registries, which have no locks. Hold this while running
// code that may read them, and call nothing else in this header meanwhile.
class RegistryReader {
 public:
  RegistryReader();
  ~RegistryReader();
  RegistryReader(const RegistryReader&) = delete;
  RegistryReader& operator=(const RegistryReader&) = delete;
};

// Loads the plug-in for a kind of embedded module, and returns its device type.
DLDeviceType LoadPluginFor(const std::string& module_kind);

// Fails, with the reason, when there is none.
int DeviceCount(DLDeviceType type);

// Fails, with the reason, unless the device exists.
tvm::runtime::DeviceAPI* UsableDevice(DLDevice device);

// Such as sm_90 or gfx942.
std::string Architecture(DLDevice device);

std::string Describe(DLDeviceType type);

}  // namespace tilelang

#endif  // TILELANG_SRC_BACKENDS_H_
