// Calls kernels, and explains their failures.
#ifndef TILELANG_SRC_CALL_H_
#define TILELANG_SRC_CALL_H_

#include <tvm/ffi/container/tensor.h>

#include <vector>

namespace tilelang {

tvm::ffi::Any Call(TVMFFIObjectHandle function, const TVMFFIAny* args, size_t count);

// For kernels compiled with out_idx.
std::vector<tvm::ffi::Tensor> CallAllocating(TVMFFIObjectHandle function, const TVMFFIAny* args, size_t count,
                                             DLDevice device);

}  // namespace tilelang

#endif  // TILELANG_SRC_CALL_H_
