#include <tvm/runtime/data_type.h>

#include "support/utils.h"

int main() {
  const tvm::DataType half(DLDataType{kDLFloat, 16, 1});
  return half.is_float16() && half.bytes() == 2 && tvm::support::Split("sm_80,sm_90", ',').size() == 2 ? 0 : 1;
}
