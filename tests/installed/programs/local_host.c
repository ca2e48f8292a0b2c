/* As an inference server: opens a back end with RTLD_LOCAL, runs it, closes it, and does so again.
 * The back end is examples/consumer/saxpy.c, built as a library with main renamed. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char** argv) {
  for (int round = 0; round < 2; ++round) {
    void* backend = dlopen("./backend.so", RTLD_NOW | RTLD_LOCAL);
    if (backend == NULL) return puts(dlerror()), 1;
    int (*run)(int, char**) = (int (*)(int, char**))dlsym(backend, "backend_main");
    if (run(argc, argv) != 0) return 1;
    dlclose(backend);
  }
  return 0;
}
