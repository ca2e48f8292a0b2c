// TVM's OpenCL buffers come from its memory manager, which is in the compiler's library. This is a
// private copy. It registers no function, as tvm-ffi would refuse the compiler's of the same name.
#include <tvm/ffi/reflection/registry.h>
#include <tvm/runtime/memory/memory_manager.h>

#undef TVM_FFI_STATIC_INIT_BLOCK
#define TVM_FFI_STATIC_INIT_BLOCK() [[maybe_unused]] static void NeverCalled()

#include <runtime/memory/memory_manager.cc>
