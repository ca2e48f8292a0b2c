from conan import ConanFile


class Cutlass(ConanFile):
    name = "cutlass"
    user = "tilelang"
    description = "NVIDIA's CUDA templates for linear algebra"
    license = "BSD-3-Clause"
    homepage = "https://github.com/NVIDIA/cutlass"
    topics = ("cuda", "gemm", "header-only")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"
