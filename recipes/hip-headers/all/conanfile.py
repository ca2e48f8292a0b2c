from conan import ConanFile


class HipHeaders(ConanFile):
    name = "hip-headers"
    user = "tilelang"
    description = "The host headers of AMD's HIP, for code that opens the runtime itself"
    license = "MIT"
    homepage = "https://github.com/ROCm/HIP"
    topics = ("rocm", "hip", "header-only")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"
    # Upstream's copy comes without its licence.
    project_licenses = ("licenses/MIT-AMD.txt",)
