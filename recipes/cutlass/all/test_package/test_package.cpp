#include <cutlass/gemm_coord.h>

int main() {
  const cutlass::gemm::GemmCoord problem(512, 256, 64), tile(128, 128, 32);
  return (problem / tile).product() == 16 ? 0 : 1;
}
