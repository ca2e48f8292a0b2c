#include <cuda.h>
#include <cuda_runtime_api.h>

int main() {
  const dim3 grid(4, 2);
  return grid.x * grid.y * grid.z == 8 && sizeof(CUtensorMap) == 128 ? 0 : 1;
}
