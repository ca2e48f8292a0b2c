#include <dlpack/dlpack.h>

int main(void) {
  float values[] = {1, 2};
  int64_t shape[] = {2};
  DLManagedTensorVersioned tensor = {.version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION}};
  tensor.dl_tensor = (DLTensor){values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, shape};
  return ((float*)tensor.dl_tensor.data)[1] == 2 ? 0 : 1;
}
