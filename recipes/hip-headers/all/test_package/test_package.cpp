#include <hip/hip_runtime_api.h>

int main() {
  const dim3 grid(4, 2);
  return grid.x * grid.y * grid.z == 8 && hipSuccess == 0 ? 0 : 1;
}
