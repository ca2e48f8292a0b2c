// The C interface: checks arguments, and lets no exception out.
#include <tilelang/runtime.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/runtime/tensor.h>

#include "backends.h"
#include "call.h"
#include "failure.h"
#include "kernel_module.h"

namespace {

namespace ffi = tvm::ffi;
using tilelang::Fail;
using tilelang::KernelModule;
using tilelang::UsableDevice;

thread_local std::string last_error;

template <typename Body>
int Guarded(Body body) {
  try {
    body();
    return 0;
  } catch (const ffi::Error& error) {
    last_error = error.message();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  } catch (const std::exception& error) {
    last_error = error.what();
  }
  return -1;
}

template <typename T>
T* NotNull(T* pointer, const char* name) {
  if (pointer == nullptr) Fail(name, " is NULL");
  return pointer;
}

KernelModule& AsModule(TileLangModule handle) {
  auto* object = static_cast<ffi::Object*>(NotNull(handle, "module"));
  auto* module = object->type_index() == kTVMFFIModule
                     ? dynamic_cast<KernelModule*>(static_cast<ffi::ModuleObj*>(object))
                     : nullptr;
  if (module == nullptr) Fail("module is not from tilelang_module_load");
  return *module;
}

TileLangFunction AsFunction(TileLangFunction handle, const TVMFFIAny* args, size_t arg_count) {
  if (TVMFFIObjectGetTypeIndex(NotNull(handle, "function")) != kTVMFFIFunction) {
    Fail("function is not from tilelang_module_function");
  }
  if (arg_count > 0) NotNull(args, "args");
  return handle;
}

TVMFFIObjectHandle ToHandle(ffi::ObjectRef object) {
  return ffi::details::ObjectUnsafe::MoveObjectRefToTVMFFIObjectPtr(std::move(object));
}

void* StreamOf(DLDevice device) { return TVMFFIEnvGetStream(device.device_type, device.device_id); }

void CheckShape(const int64_t* shape, int32_t ndim, DLDataType dtype) {
  if (ndim < 0) Fail("ndim is negative");
  if (ndim > 0) NotNull(shape, "shape");
  int64_t bits = dtype.bits * dtype.lanes;
  for (int32_t axis = 0; axis < ndim; ++axis) {
    if (shape[axis] < 0) Fail("shape[", axis, "] is negative");
    if (__builtin_mul_overflow(bits, shape[axis], &bits)) Fail("the tensor is too large");
  }
}

}  // namespace

const char* tilelang_version() { return TILELANG_VERSION; }

const char* tilelang_last_error() { return last_error.c_str(); }

void tilelang_release(TVMFFIObjectHandle handle) { TVMFFIObjectDecRef(handle); }

int tilelang_module_load(const char* path, TileLangModule* module) {
  const int status = Guarded([&] {
    NotNull(module, "module");
    *module = ToHandle(KernelModule::Load(NotNull(path, "path")));
  });
  if (status != 0 && path != nullptr) last_error = "cannot load " + (path + (": " + last_error));
  return status;
}

int tilelang_module_functions(TileLangModule module, const char* const** names, size_t* count) {
  return Guarded([&] {
    const auto& all = AsModule(module).names();
    NotNull(count, "count");
    *NotNull(names, "names") = all.data();
    *count = all.size();
  });
}

int tilelang_module_device_type(TileLangModule module, DLDeviceType* type) {
  return Guarded([&] { *NotNull(type, "type") = AsModule(module).device_type(); });
}

int tilelang_module_function(TileLangModule module, const char* name, TileLangFunction* function) {
  return Guarded([&] {
    NotNull(function, "function");
    KernelModule& kernel = AsModule(module);
    const char* wanted = name != nullptr ? name : "main";
    const auto found = kernel.GetFunction(wanted);
    if (!found) {
      std::string names;
      for (const char* other : kernel.names()) names += std::string(" ") + other;
      Fail("there is no function '", wanted, "'; the module has:", names);
    }
    *function = ToHandle(*found);
  });
}

int tilelang_call(TileLangFunction function, const TVMFFIAny* args, size_t arg_count) {
  return Guarded([&] {
    // An owning tensor, passed for the output of an out_idx kernel, would be left unwritten.
    if (tilelang::Call(AsFunction(function, args, arg_count), args, arg_count).as<ffi::Object>()) {
      Fail("this kernel returned outputs: run it with tilelang_call_allocating");
    }
  });
}

int tilelang_call_allocating(TileLangFunction function, const TVMFFIAny* args, size_t arg_count,
                             DLDevice device, DLManagedTensorVersioned** outputs, size_t output_count) {
  return Guarded([&] {
    NotNull(outputs, "outputs");
    const std::vector<ffi::Tensor> tensors =
        tilelang::CallAllocating(AsFunction(function, args, arg_count), args, arg_count, device);
    if (tensors.size() != output_count) {
      Fail("this kernel has ", tensors.size(), " outputs, not ", output_count);
    }
    for (const ffi::Tensor& tensor : tensors) *outputs++ = tensor.ToDLPackVersioned();
  });
}

int tilelang_tensor_create(const int64_t* shape, int32_t ndim, DLDataType dtype, DLDevice device,
                           DLManagedTensorVersioned** tensor) {
  return Guarded([&] {
    NotNull(tensor, "tensor");
    CheckShape(shape, ndim, dtype);
    UsableDevice(device);
    *tensor = tvm::runtime::Tensor::Empty(ffi::Shape(shape, shape + ndim), dtype, device).ToDLPackVersioned();
  });
}

int tilelang_tensor_copy(const DLTensor* from, DLTensor* to) {
  return Guarded([&] {
    if (NotNull(from, "from")->dtype != NotNull(to, "to")->dtype) {
      Fail("cannot copy a tensor of ", from->dtype, " to one of ", to->dtype);
    }
    UsableDevice(from->device);
    UsableDevice(to->device);
    const DLDevice device = from->device.device_type != kDLCPU ? from->device : to->device;
    tvm::runtime::Tensor::CopyFromTo(from, to, StreamOf(device));
    UsableDevice(device)->StreamSync(device, StreamOf(device));
  });
}

int tilelang_device_count(DLDeviceType type, int32_t* count) {
  return Guarded([&] { *NotNull(count, "count") = tilelang::DeviceCount(type); });
}

int tilelang_describe(DLDeviceType type, const char** text) {
  thread_local std::string description;
  return Guarded([&] {
    description = tilelang::Describe(type);
    *NotNull(text, "text") = description.c_str();
  });
}

int tilelang_stream_create(DLDevice device, void** stream) {
  return Guarded([&] {
    NotNull(stream, "stream");
    *stream = UsableDevice(device)->CreateStream(device);
  });
}

int tilelang_stream_destroy(DLDevice device, void* stream) {
  return Guarded([&] {
    tvm::runtime::DeviceAPI* api = UsableDevice(device);
    if (stream == nullptr) return;
    if (StreamOf(device) == stream) api->SetStream(device, nullptr);
    api->FreeStream(device, stream);
  });
}

int tilelang_set_stream(DLDevice device, void* stream) {
  return Guarded([&] { UsableDevice(device)->SetStream(device, stream); });
}

int tilelang_synchronize(DLDevice device) {
  return Guarded([&] { UsableDevice(device)->StreamSync(device, StreamOf(device)); });
}
