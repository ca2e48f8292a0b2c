import os

from conan import ConanFile
from conan.tools.files import copy


class CMakeTool(ConanFile):
    name = "cmake"
    user = "tilelang"
    description = "The CMake build system, as its makers publish it"
    license = "BSD-3-Clause"
    homepage = "https://cmake.org"
    topics = ("build", "pre-built")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Wheels"
    package_type = "application"
    settings = "os", "arch"
    # Anyone can make it from the wheel in seconds, so no remote needs to hold it.
    upload_policy = "skip"
    build_policy = "missing"

    def package(self) -> None:
        data = os.path.join(self.build_folder, "wheel", "cmake", "data")
        for pattern in ("bin/*", "share/cmake-*"):
            copy(self, pattern, data, self.package_folder, excludes="*/Help/*")
        copy(self, "doc/*/LICENSE.rst", data, os.path.join(self.package_folder, "licenses"), keep_path=False)

    def package_info(self) -> None:
        self.cpp_info.includedirs = []
        self.cpp_info.libdirs = []
