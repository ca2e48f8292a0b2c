from conan import ConanFile


class DlPack(ConanFile):
    name = "dlpack"
    user = "tilelang"
    description = "The in-memory tensor structure that frameworks share"
    license = "Apache-2.0"
    homepage = "https://github.com/dmlc/dlpack"
    topics = ("tensor", "header-only")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Tree"
