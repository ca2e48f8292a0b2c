from conan import ConanFile


class TileLangTvm(ConanFile):
    name = "tilelang-tvm"
    user = "tilelang"
    description = "The patched source of TileLang's fork of TVM. It is not Apache TVM, and holds no library"
    license = "Apache-2.0"
    homepage = "https://github.com/tile-ai/tvm"
    topics = ("tilelang", "compiler", "source")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"

    def requirements(self) -> None:
        self.requires(self.conan_data["requirements"][self.version]["tvm-ffi"], transitive_headers=True)
