#include <stdio.h>
#include <tilelang/runtime.h>

int main(void) {
  float values[] = {1, 2, 3, 4};
  int64_t length = 4;
  DLTensor x = {values, {kDLCPU, 0}, 1, {kDLFloat, 32, 1}, &length};
  const TVMFFIAny argument = tilelang_arg_tensor(&x);
  TileLangModule module;
  TileLangFunction twice;
  if (tilelang_module_load(KERNEL, &module) || tilelang_module_function(module, "main", &twice) ||
      tilelang_call(twice, &argument, 1)) {
    fprintf(stderr, "%s\n", tilelang_last_error());
    return 1;
  }
  printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]);
  return values[3] == 8 ? 0 : 1;
}
