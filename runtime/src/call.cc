#include "call.h"

#include <tvm/ffi/container/array.h>
#include <tvm/ffi/extra/c_env_api.h>
#include <tvm/runtime/tensor.h>

#include "backends.h"
#include "failure.h"

namespace tilelang {
namespace {

namespace ffi = tvm::ffi;

// The number of arguments is an int32_t in the calling convention; no kernel comes near this.
constexpr size_t kMaxArguments = 1 << 16;
constexpr const char* kPassOnlyInputs =
    "this kernel was compiled with out_idx, so it allocates its outputs: pass only its inputs";

bool Mentions(const std::string& message, const char* text) {
  return message.find(text) != std::string::npos;
}

// Replaces what the vendor or the generated code says with the cause, where we know it.
[[noreturn]] void Explain(const std::string& message, const TVMFFIAny* args, size_t count) {
  if (Mentions(message, "allocator anchor must be")) Fail(kPassOnlyInputs);
  // The generated checks of the arguments, which come before any use of a device.
  if (message.rfind("kernel ", 0) == 0 || Mentions(message, "num_args")) Fail(message);

  for (size_t i = 0; i < count; ++i) {
    const auto tensor = ffi::AnyView::CopyFromTVMFFIAny(args[i]).try_cast<DLTensor*>();
    if (!tensor || *tensor == nullptr || (*tensor)->device.device_type == kDLCPU) continue;
    const DLDevice device = (*tensor)->device;
    UsableDevice(device);
    if (Mentions(message, "NO_BINARY_FOR_GPU") || Mentions(message, "no kernel image")) {
      Fail("this kernel was built for another GPU architecture: export it for ", Architecture(device));
    }
  }
  Fail(message);
}

int AllocateOutput(DLTensor* prototype, DLManagedTensorVersioned** tensor, void* error_context,
                   void (*set_error)(void*, const char*, const char*)) {
  try {
    const ffi::Shape shape(prototype->shape, prototype->shape + prototype->ndim);
    *tensor = tvm::runtime::Tensor::Empty(shape, prototype->dtype, prototype->device).ToDLPackVersioned();
    return 0;
  } catch (const ffi::Error& error) {
    set_error(error_context, "MemoryError", error.message().c_str());
  } catch (const std::exception& error) {
    set_error(error_context, "MemoryError", error.what());
  }
  return -1;
}

// Supplies this thread with an allocator, unless the host has registered its own.
class AllocatorScope {
 public:
  AllocatorScope() : needed_(TVMFFIEnvGetDLPackManagedTensorAllocator() == nullptr) {
    if (needed_) TVMFFIEnvSetDLPackManagedTensorAllocator(AllocateOutput, 0, nullptr);
  }
  ~AllocatorScope() {
    if (needed_) TVMFFIEnvSetDLPackManagedTensorAllocator(nullptr, 0, nullptr);
  }

 private:
  const bool needed_;
};

// Only a kernel that allocates complains of an anchor that is no tensor object. Nothing runs.
bool TakesAnchor(TVMFFIObjectHandle function, std::vector<TVMFFIAny> args, const ffi::Tensor& anchor) {
  DLTensor borrowed = *anchor.GetDLTensorPtr();
  args.back() = ffi::AnyView(&borrowed).CopyToTVMFFIAny();
  try {
    Call(function, args.data(), args.size());
  } catch (const std::runtime_error& error) {
    return Mentions(error.what(), kPassOnlyInputs);
  }
  return false;
}

struct NoMemory {
  void AllocData(DLTensor*) {}
  void FreeData(DLTensor*) {}
};

}  // namespace

ffi::Any Call(TVMFFIObjectHandle function, const TVMFFIAny* args, size_t count) {
  if (count > kMaxArguments) Fail(count, " arguments are more than any kernel takes");
  for (size_t i = 0; i < count; ++i) {
    if (args[i].type_index == kTVMFFIDLTensorPtr && args[i].v_ptr == nullptr) {
      Fail("argument ", i, " is a NULL tensor");
    }
  }
  ffi::Any result;
  int status;
  {
    RegistryReader reader;
    status = TVMFFIFunctionCall(function, const_cast<TVMFFIAny*>(args), static_cast<int32_t>(count),
                                reinterpret_cast<TVMFFIAny*>(&result));
  }
  if (status != 0) Explain(ffi::details::MoveFromSafeCallRaised().message(), args, count);
  return result;
}

std::vector<ffi::Tensor> CallAllocating(TVMFFIObjectHandle function, const TVMFFIAny* args, size_t count,
                                        DLDevice device) {
  UsableDevice(device);
  // Such a kernel takes one more argument, a tensor on the device that it should allocate on.
  // No parameter has this one's type, so other kernels refuse it.
  const ffi::Tensor anchor =
      ffi::Tensor::FromNDAlloc(NoMemory(), ffi::Shape({0}), {kDLOpaqueHandle, 64, 1}, device);
  std::vector<TVMFFIAny> all(args, args + count);
  all.push_back(ffi::AnyView(anchor).CopyToTVMFFIAny());

  const AllocatorScope allocator;
  ffi::Any result;
  try {
    result = Call(function, all.data(), all.size());
  } catch (const std::runtime_error& error) {
    if (TakesAnchor(function, all, anchor)) throw;
    const bool miscounted = Mentions(error.what(), "num_args");
    Fail("this kernel was compiled without out_idx, or does not take these ", count, " inputs",
         miscounted ? "" : ": ", miscounted ? "" : error.what());
  }
  if (const auto single = result.try_cast<ffi::Tensor>()) return {*single};
  const auto several = result.try_cast<ffi::Array<ffi::Tensor>>();
  if (!several) Fail("this kernel was compiled without out_idx, so it allocates nothing");
  return {several->begin(), several->end()};
}

}  // namespace tilelang
