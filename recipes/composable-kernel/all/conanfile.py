from conan import ConanFile


class ComposableKernel(ConanFile):
    name = "composable-kernel"
    user = "tilelang"
    description = "AMD's HIP templates for tensor operations"
    license = "MIT"
    homepage = "https://github.com/ROCm/composable_kernel"
    topics = ("rocm", "gemm", "header-only")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"
    # Upstream's copy comes without its licence.
    project_licenses = ("licenses/MIT-AMD.txt",)
