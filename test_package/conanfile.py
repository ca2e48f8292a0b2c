import os

from conan import ConanFile
from conan.tools.build import can_run
from conan.tools.cmake import CMakeDeps, CMakeToolchain


class TestPackage(ConanFile):
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tested"

    def init(self) -> None:
        self.generators = ()

    def generate(self) -> None:
        options = self.dependencies["tilelang"].options
        toolchain = CMakeToolchain(self)
        components = [name for name in ("cuda", "rocm", "compiler") if options.get_safe(f"with_{name}")]
        toolchain.variables["COMPONENTS"] = ";".join(components)
        if options.with_python:
            toolchain.variables["CMAKE_PROGRAM_PATH"] = os.path.join(
                self.dependencies["tilelang"].package_folder, "bin"
            )
        toolchain.variables["WITH_PYTHON"] = bool(options.with_python)
        toolchain.generate()
        CMakeDeps(self).generate()

    def test(self) -> None:
        super().test()
        if self.dependencies["tilelang"].options.with_rpc and can_run(self):
            self.run("tilelang-rpc --version", env="conanrun")
