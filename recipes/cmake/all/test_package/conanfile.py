from conan import ConanFile
from conan.tools.cmake import CMakeToolchain


class TestPackage(ConanFile):
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.TestedTool"

    def generate(self) -> None:
        tested = self.dependencies.build["cmake"]
        toolchain = CMakeToolchain(self)
        toolchain.variables["TESTED_VERSION"] = str(tested.ref.version)
        toolchain.generate()
