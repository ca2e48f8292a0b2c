from conan import ConanFile


class TvmFfi(ConanFile):
    name = "tvm-ffi"
    user = "tilelang"
    description = "The patched source of Apache TVM FFI, from which TileLang builds its one libtvm_ffi"
    license = ("Apache-2.0", "BSD-3-Clause")
    homepage = "https://github.com/apache/tvm-ffi"
    topics = ("ffi", "abi", "source")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"

    def requirements(self) -> None:
        self.requires(self.conan_data["requirements"][self.version]["dlpack"], transitive_headers=True)
