import os

from conan import ConanFile
from conan.tools.files import copy


class CudaHeaders(ConanFile):
    name = "cuda-headers"
    user = "tilelang"
    description = "The headers of NVIDIA's CUDA runtime and driver"
    license = "LicenseRef-NVIDIA-Proprietary"
    homepage = "https://developer.nvidia.com/cuda-toolkit"
    topics = ("cuda", "header-only")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Wheels"
    package_type = "header-library"
    settings = "os", "arch"
    # They are not ours to distribute.
    upload_policy = "skip"
    build_policy = "missing"

    def package_id(self) -> None:
        self.info.clear()

    def package(self) -> None:
        wheel = os.path.join(self.build_folder, "wheel")
        [toolkit] = os.listdir(os.path.join(wheel, "nvidia"))
        copy(self, "include/*", os.path.join(wheel, "nvidia", toolkit), self.package_folder)
        copy(self, "*/License.txt", wheel, os.path.join(self.package_folder, "licenses"), keep_path=False)

    def package_info(self) -> None:
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
