// An exported kernel as a tvm-ffi module that can also list its functions.
#ifndef TILELANG_SRC_KERNEL_MODULE_H_
#define TILELANG_SRC_KERNEL_MODULE_H_

#include <tvm/ffi/extra/module.h>

#include <string>
#include <vector>

namespace tilelang {

class KernelModule final : public tvm::ffi::ModuleObj {
 public:
  static tvm::ffi::Module Load(const std::string& path);

  KernelModule(tvm::ffi::Module library, std::vector<std::string> names, DLDeviceType device_type);

  const char* kind() const final { return "tilelang_kernel"; }
  int GetPropertyMask() const final { return tvm::ffi::Module::kRunnable; }
  tvm::ffi::Optional<tvm::ffi::Function> GetFunction(const tvm::ffi::String& name) final {
    return library_->GetFunction(name);
  }

  const std::vector<const char*>& names() const { return name_pointers_; }
  DLDeviceType device_type() const { return device_type_; }

 private:
  tvm::ffi::Module library_;
  std::vector<std::string> names_;
  std::vector<const char*> name_pointers_;
  DLDeviceType device_type_;
};

}  // namespace tilelang

#endif  // TILELANG_SRC_KERNEL_MODULE_H_
