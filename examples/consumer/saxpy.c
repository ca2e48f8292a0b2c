/* Runs a saxpy kernel exported for the CPU on the program's own arrays.
 *
 *   cc saxpy.c $(pkg-config --cflags --libs tilelang-runtime) && ./a.out saxpy.so
 */
#include <stdio.h>
#include <tilelang/runtime.h>

static int64_t length = 4;

static DLTensor view(float* data) {
  return (DLTensor){
      .data = data, .device = {kDLCPU, 0}, .ndim = 1, .dtype = {kDLFloat, 32, 1}, .shape = &length};
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s KERNEL\n", argv[0]);
    return 2;
  }
  float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40}, out[4];
  DLTensor tensors[] = {view(x), view(y), view(out)};
  const TVMFFIAny args[] = {tilelang_arg_float(2), tilelang_arg_tensor(&tensors[0]),
                            tilelang_arg_tensor(&tensors[1]), tilelang_arg_tensor(&tensors[2])};

  TileLangModule module = NULL;
  TileLangFunction saxpy = NULL;
  const int failed = tilelang_module_load(argv[1], &module) ||
                     tilelang_module_function(module, "saxpy", &saxpy) || tilelang_call(saxpy, args, 4);
  if (failed) {
    fprintf(stderr, "%s\n", tilelang_last_error());
  } else {
    printf("%g %g %g %g\n", out[0], out[1], out[2], out[3]);
  }
  tilelang_release(saxpy);
  tilelang_release(module);
  return failed;
}
