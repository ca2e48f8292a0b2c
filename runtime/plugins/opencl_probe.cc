#include <tvm/runtime/device_api.h>

#include "../src/errors.h"
#include "probe.h"

namespace {

tvm::ffi::Any Attribute(int device_id, tvm::runtime::DeviceAttrKind kind) {
  const DLDevice device{kDLOpenCL, device_id};
  tvm::ffi::Any value;
  tvm::runtime::DeviceAPI::Get(device)->GetAttr(device, kind, &value);
  return value;
}

}  // namespace

extern "C" void tilelang_plugin_probe(tilelang::Probe* probe) noexcept {
  probe->runtime_path = tilelang::LoadedLibrary("libOpenCL");
  try {
    int count = 0;
    while (Attribute(count, tvm::runtime::kExist).cast<bool>()) ++count;
    if (count == 0) {
      probe->problem = "no OpenCL driver offers a device";
      return;
    }
    probe->driver = Attribute(0, tvm::runtime::kDriverVersion).cast<std::string>();
    probe->device_count = count;
  } catch (const std::exception&) {
    probe->problem = tilelang::MessageOfException();
  }
}
