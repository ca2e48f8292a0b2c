#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include "probe.h"

extern "C" void tilelang_plugin_probe(tilelang::Probe* probe) {
  const hipError_t status = hipGetDeviceCount(&probe->device_count);
  probe->runtime_path = tilelang::LoadedLibrary("libamdhip64");
  if (access("/dev/kfd", F_OK) == 0) probe->driver = "amdgpu (/dev/kfd)";

  if (status == hipSuccess && probe->device_count > 0) return;
  probe->device_count = 0;
  if (probe->runtime_path.empty()) {
    probe->problem =
        "libamdhip64 was not found: install ROCm 6 or 7 (Fedora's rocm-hip, AMD's hip-runtime-amd)";
  } else if (status == hipSuccess || status == hipErrorNoDevice) {
    probe->problem = "no device was found";
  } else {
    probe->problem = hipGetErrorString(status);
  }
}
