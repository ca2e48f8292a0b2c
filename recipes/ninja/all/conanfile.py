import os

from conan import ConanFile
from conan.tools.files import copy


class Ninja(ConanFile):
    name = "ninja"
    user = "tilelang"
    description = "The Ninja build system"
    license = "Apache-2.0"
    homepage = "https://ninja-build.org"
    topics = ("build", "pre-built")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Wheels"
    package_type = "application"
    settings = "os", "arch"
    # Anyone can make it from the wheel in seconds, so no remote needs to hold it.
    upload_policy = "skip"
    build_policy = "missing"

    def package(self) -> None:
        wheel = os.path.join(self.build_folder, "wheel")
        copy(self, "*/scripts/ninja", wheel, os.path.join(self.package_folder, "bin"), keep_path=False)
        copy(self, "*/LICENSE*", wheel, os.path.join(self.package_folder, "licenses"), keep_path=False)

    def package_info(self) -> None:
        self.cpp_info.includedirs = []
        self.cpp_info.libdirs = []
