#include <tvm/ffi/function.h>

int main() {
  using tvm::ffi::Function;
  Function::SetGlobal("test.twice", Function::FromTyped([](int value) { return 2 * value; }));
  return Function::GetGlobalRequired("test.twice")(21).cast<int>() == 42 ? 0 : 1;
}
