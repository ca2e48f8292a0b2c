from conan import ConanFile


class AheadOfTime(ConanFile):
    settings = "os", "arch", "compiler", "build_type"
    generators = "CMakeDeps", "CMakeToolchain"
    requires = "tilelang/[>=0.1]"

    def build_requirements(self) -> None:
        self.tool_requires("tilelang/<host_version>", options={"with_compiler": True, "with_python": True})
