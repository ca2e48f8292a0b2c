from conan import ConanFile


class TestPackage(ConanFile):
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tested"

    def requirements(self) -> None:
        self.requires(self.tested_reference_str)
        self.requires("hip-headers/[*]@tilelang")
