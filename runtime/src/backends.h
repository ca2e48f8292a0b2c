// The GPU plug-ins: finding them, loading them on demand, and asking what they can reach.
#ifndef TILELANG_SRC_BACKENDS_H_
#define TILELANG_SRC_BACKENDS_H_

#include <dlpack/dlpack.h>
#include <tvm/runtime/device_api.h>

#include <string>

#include "../formats/architecture.h"
#include "../plugins/output_pool.h"

namespace tilelang {

// Loads the plug-in for a kind of embedded module, and returns its device type.
DLDeviceType LoadPluginFor(const std::string& module_kind);

// Takes the bytes of a kernel's file.
void LoadBlasIfCalledBy(std::string_view kernel);

// Fails, with the reason, when there is none.
int DeviceCount(DLDeviceType type);

// Fails, with the reason, unless the device exists.
tvm::runtime::DeviceAPI* UsableDevice(DLDevice device);

Architecture ArchitectureOf(DLDevice device);

// Null when the device's outputs are allocated like any other tensor.
OutputPool* OutputPoolOf(DLDevice device);

// Whether this is a forked child of a process that had started the vendor's runtime, whose threads
// and locks did not survive. Using it may hang.
bool IsInherited(DLDeviceType type);
void RequireNotInherited(DLDeviceType type);

std::string Describe(DLDeviceType type);

}  // namespace tilelang

#endif  // TILELANG_SRC_BACKENDS_H_
