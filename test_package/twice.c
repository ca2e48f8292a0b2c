/* twice.py in the calling convention of an exported kernel, for a package with no compiler. */
#include <tvm/ffi/c_api.h>

int __tvm_ffi_main(void* self, const TVMFFIAny* args, int32_t count, TVMFFIAny* result) {
  const DLTensor* x = args[0].v_ptr;
  for (int64_t i = 0; i < x->shape[0]; ++i) ((float*)x->data)[i] *= 2;
  return 0;
}
